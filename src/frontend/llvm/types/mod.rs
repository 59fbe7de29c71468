//! LLVM's types: their layout on LoongArch, and their members.

mod index;
mod syntax;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

pub(super) use index::IndexWalk;
pub(super) use syntax::wide_bits;

use crate::error::{Error, Result, error};
use crate::ir::Float16;
use crate::ir::legalize::{QUAD, wide};
use crate::text::limits::MAX_DEPTH;
use crate::{ir, text};

/// An interned type. The numbers 1 to 128 are the integers of so many bits. A vector that `ir` has too is
/// the top bit, its length from bit 8 up, and its lane's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ty(u32);

impl Ty {
    pub(super) const VOID: Self = Self(0);
    pub(super) const I1: Self = Self(1);
    pub(super) const I8: Self = Self(8);
    pub(super) const I32: Self = Self(32);
    pub(super) const PTR: Self = Self(129);
    pub(super) const FLOAT: Self = Self(130);
    pub(super) const DOUBLE: Self = Self(131);
    pub(super) const FP128: Self = Self(132);
    pub(super) const HALF: Self = Self(133);
    pub(super) const BFLOAT: Self = Self(134);
    const FIRST_COMPOSITE: u32 = 135;
    const VECTOR: u32 = 1 << 31;

    /// The vector of so many lanes of this type, if `ir` has it.
    pub(super) fn vector(self, lanes: u64) -> Option<Self> {
        let lanes = u32::try_from(lanes).ok()?;
        self.scalar()?.vector(lanes)?;
        Some(Self(Self::VECTOR | lanes << 8 | self.0))
    }

    pub(super) fn is_vector(self) -> bool {
        self.0 & Self::VECTOR != 0
    }

    /// The type of a vector's lanes. Any other type is its own lane.
    pub(super) fn lane(self) -> Self {
        if self.is_vector() { Self(self.0 & 0xff) } else { self }
    }

    /// The type that has as many lanes as this one, of the scalar type `lane`.
    pub(super) fn with_lane(self, lane: Self) -> Self {
        if self.is_vector() { Self(self.0 & !0xff | lane.0) } else { lane }
    }

    /// The type in `ir` of a scalar or a vector, which is a single value there.
    #[inline]
    pub(super) fn single(self) -> Option<ir::Type> {
        if self.is_vector() {
            return self.lane().scalar()?.vector((self.0 & !Self::VECTOR) >> 8);
        }
        self.scalar()
    }

    /// Which float of 16 bits it is, or its lanes are.
    pub(super) fn float16(self) -> Option<Float16> {
        match self.lane() {
            Self::HALF => Some(Float16::Half),
            Self::BFLOAT => Some(Float16::Brain),
            _ => None,
        }
    }

    /// The type in `ir` of a scalar.
    pub(super) fn scalar(self) -> Option<ir::Type> {
        match self {
            Self::PTR => Some(ir::Type::PTR),
            Self::FLOAT => Some(ir::Type::F32),
            Self::DOUBLE => Some(ir::Type::F64),
            Self::FP128 => Some(QUAD),
            Self::HALF | Self::BFLOAT => Some(ir::Type::I16),
            Self(bits) => ir::Type::int(bits),
        }
    }

    pub(super) fn is_int(self) -> bool {
        matches!(self.0, 1..=128)
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::FLOAT | Self::DOUBLE | Self::FP128 | Self::HALF | Self::BFLOAT)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape<'a> {
    Array(u64, Ty),
    Struct {
        fields: Box<[Ty]>,
        is_packed: bool,
    },
    Named(&'a [u8]),
    /// A type that has a layout, but that `ir` lacks: `x86_fp80`, `i256`.
    Foreign {
        name: &'a [u8],
        size: u64,
    },
    /// A vector that `ir` lacks, for its length or for the type of its lanes.
    Vector(u64, Ty),
}

#[derive(Clone)]
struct Composite<'a> {
    shape: Shape<'a>,
    /// What a name stands for.
    body: Option<Ty>,
    layout: Option<Layout>,
    /// Where the fields of a struct are.
    offsets: Box<[u64]>,
    /// How many types a walk over its members visits, and so at most how many scalars it has.
    nodes: u64,
    arrays: Arrays,
    /// How deep its members nest.
    depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) size: u64,
    pub(super) align: u64,
}

/// The sizes of the largest arrays that a type is, or has among its fields at any depth. The stack
/// protector goes by them.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrays {
    pub(super) of_characters: Option<u64>,
    pub(super) of_any_type: Option<u64>,
}

impl Arrays {
    /// `alloca T, N` counts as an array of N characters, whatever T is.
    pub(super) fn of_count(count: u64) -> Self {
        Self { of_characters: Some(count), of_any_type: Some(count) }
    }

    fn max(self, other: Self) -> Self {
        Self {
            of_characters: self.of_characters.max(other.of_characters),
            of_any_type: self.of_any_type.max(other.of_any_type),
        }
    }
}

impl Layout {
    /// The alignment of a slot in the frame that holds such a value.
    pub(super) fn slot_align(self) -> u32 {
        self.align.min(1 << 24) as u32
    }
}

/// The scalars of a type, each with its offset.
pub(super) type Leaves = SmallVec<[(ir::Type, u64); 2]>;

/// An array or a struct has fewer bytes than this.
const SIZE_LIMIT: u64 = 1 << 61;

/// How large a type may be whose values are kept in registers.
const MAX_NODES: u64 = 256;

/// The types that the text has named so far. A layout is worked out when it is first needed.
#[derive(Clone)]
pub(super) struct Types<'a> {
    composites: Vec<Composite<'a>>,
    interned: HashMap<Shape<'a>, Ty>,
    /// By scalar type: `{ that, i1 }`, which every `cmpxchg` yields.
    with_flag: [Option<Ty>; Ty::FIRST_COMPOSITE as usize],
}

impl<'a> Types<'a> {
    pub(super) fn new() -> Self {
        Self { composites: Vec::new(), interned: HashMap::new(), with_flag: [None; _] }
    }

    fn intern(&mut self, shape: Shape<'a>) -> Ty {
        *self.interned.entry(shape).or_insert_with_key(|shape| {
            self.composites.push(Composite {
                shape: shape.clone(),
                body: None,
                layout: None,
                offsets: Box::default(),
                nodes: 1,
                arrays: Arrays::default(),
                depth: 0,
            });
            Ty(Ty::FIRST_COMPOSITE + self.composites.len() as u32 - 1)
        })
    }

    fn composite(&self, ty: Ty) -> Option<&Composite<'a>> {
        self.composites.get(ty.0.checked_sub(Ty::FIRST_COMPOSITE)? as usize)
    }

    fn composite_mut(&mut self, ty: Ty) -> &mut Composite<'a> {
        &mut self.composites[(ty.0 - Ty::FIRST_COMPOSITE) as usize]
    }

    /// Says what a name stands for. Returns false if it had a body already.
    fn define(&mut self, name: &'a [u8], body: Option<Ty>) -> bool {
        let named = self.intern(Shape::Named(name));
        core::mem::replace(&mut self.composite_mut(named).body, body).is_none()
    }

    /// `{ scalar, i1 }`.
    pub(super) fn with_flag(&mut self, scalar: Ty) -> Ty {
        if let Some(known) = self.with_flag[scalar.0 as usize] {
            return known;
        }
        let pair = self.intern(Shape::Struct { fields: [scalar, Ty::I1].into(), is_packed: false });
        self.with_flag[scalar.0 as usize] = Some(pair);
        pair
    }

    pub(super) fn layout(&mut self, ty: Ty) -> Result<Layout> {
        self.layout_within(ty, MAX_DEPTH)
    }

    /// `depth` is how much deeper the members may nest.
    fn layout_within(&mut self, ty: Ty, depth: u32) -> Result<Layout> {
        if let Some(scalar) = ty.single() {
            let size = u64::from(scalar.bytes()).next_power_of_two();
            return Ok(Layout { size, align: size });
        }
        let composite =
            self.composite(ty).ok_or_else(|| error!(InvalidIr, "`void` has no size"))?;
        if depth <= composite.depth {
            return Err(error!(
                Limit,
                "a type contains itself, or nests more than {MAX_DEPTH} deep"
            ));
        }
        match composite.layout {
            Some(layout) => Ok(layout),
            None => self.lay_out(ty, composite.shape.clone(), composite.body, depth - 1),
        }
    }

    fn lay_out(
        &mut self,
        ty: Ty,
        shape: Shape<'a>,
        body: Option<Ty>,
        depth: u32,
    ) -> Result<Layout> {
        let too_large = || error!(Limit, "a type is larger than 2^61 bytes");
        // Every composite is `count` copies of a list of members.
        let (members, count, is_packed): (&[Ty], u64, bool) = match (&shape, &body) {
            (Shape::Array(len, element) | Shape::Vector(len, element), _) => {
                (core::slice::from_ref(element), *len, false)
            }
            (Shape::Struct { fields, is_packed }, _) => (fields, 1, *is_packed),
            (Shape::Named(_), Some(body)) => (core::slice::from_ref(body), 1, false),
            (Shape::Named(_), None) => {
                return Err(error!(InvalidIr, "`{}` is opaque or not yet defined", self.name(ty)));
            }
            (&Shape::Foreign { size, .. }, _) => {
                return Ok(Layout { size, align: size.next_power_of_two().min(16) });
            }
        };
        let mut layout = Layout { size: 0, align: 1 };
        let mut offsets = Vec::new();
        let mut nodes = 0_u64;
        let mut deepest = 0;
        for &member in members {
            let Layout { size, align } = self.layout_within(member, depth)?;
            let align = if is_packed { 1 } else { align };
            let offset = layout.size.next_multiple_of(align);
            offsets.push(offset);
            layout = Layout { size: offset + size, align: layout.align.max(align) };
            if layout.size >= SIZE_LIMIT {
                return Err(too_large());
            }
            nodes = nodes.saturating_add(self.composite(member).map_or(1, |member| member.nodes));
            deepest = deepest.max(self.composite(member).map_or(0, |member| member.depth));
        }
        layout.size = layout
            .size
            .next_multiple_of(layout.align)
            .checked_mul(count)
            .filter(|&size| size < SIZE_LIMIT)
            .ok_or_else(too_large)?;
        if let Shape::Vector(len, element) = shape {
            // The elements of a vector are packed bit by bit, and it is aligned to its size.
            let bits = u64::from(element.scalar().map_or(128, ir::Type::bits)).saturating_mul(len);
            layout.size = bits.div_ceil(8).next_power_of_two();
            layout.align = layout.size;
        }
        let arrays = match shape {
            Shape::Array(_, element) => Arrays {
                of_characters: (element == Ty::I8).then_some(layout.size),
                of_any_type: Some(layout.size),
            },
            _ => members
                .iter()
                .map(|&member| self.arrays(member))
                .fold(Arrays::default(), Arrays::max),
        };
        let composite = self.composite_mut(ty);
        composite.arrays = arrays;
        composite.layout = Some(layout);
        composite.offsets = offsets.into();
        composite.nodes = nodes.saturating_mul(count).saturating_add(1);
        composite.depth = deepest + 1;
        Ok(layout)
    }

    /// The arrays in a type that has been laid out.
    pub(super) fn arrays(&self, ty: Ty) -> Arrays {
        self.composite(ty).map_or(Arrays::default(), |composite| composite.arrays)
    }

    /// The composite behind any names. `ty` has been laid out, so the names do not form a cycle.
    fn resolved(&self, ty: Ty) -> Option<&Composite<'a>> {
        core::iter::successors(self.composite(ty), |composite| self.composite(composite.body?))
            .last()
    }

    /// The element type of an array or a vector.
    pub(super) fn element(&mut self, ty: Ty) -> Result<Option<Ty>> {
        if ty.is_vector() {
            return Ok(Some(ty.lane()));
        }
        self.layout(ty)?;
        Ok(match self.resolved(ty).map(|composite| &composite.shape) {
            Some(&Shape::Array(_, element) | &Shape::Vector(_, element)) => Some(element),
            _ => None,
        })
    }

    /// How many members an array or a struct has. Any other type is an error.
    pub(super) fn member_count(&mut self, ty: Ty) -> Result<u64> {
        self.layout(ty)?;
        match self.resolved(ty).map(|composite| &composite.shape) {
            Some(Shape::Array(len, _)) => Ok(*len),
            Some(Shape::Struct { fields, .. }) => Ok(fields.len() as u64),
            Some(Shape::Vector(..) | Shape::Foreign { .. }) => Err(self.no_values(ty)),
            _ => Err(error!(InvalidIr, "`{}` has no members", self.name(ty))),
        }
    }

    /// The type and the offset of a member of an array or a struct.
    pub(super) fn member(&mut self, ty: Ty, index: u64) -> Result<(Ty, u64)> {
        if index >= self.member_count(ty)? {
            return Err(error!(InvalidIr, "`{}` has no member {index}", self.name(ty)));
        }
        match self.resolved(ty) {
            Some(Composite { shape: Shape::Struct { fields, .. }, offsets, .. }) => {
                Ok((fields[index as usize], offsets[index as usize]))
            }
            Some(&Composite { shape: Shape::Array(_, element), .. }) => {
                Ok((element, index * self.layout(element)?.size))
            }
            _ => Err(self.no_values(ty)),
        }
    }

    /// The width of an integer that is kept in limbs.
    pub(super) fn wide_bits(&self, ty: Ty) -> Option<u32> {
        if let Shape::Foreign { name, .. } = self.composite(ty)?.shape {
            wide_bits(name)
        } else {
            None
        }
    }

    /// Whether a type that has leaves is, or has in it, one that its leaves do not tell how to pass: a
    /// wide integer, or a float of 16 bits.
    pub(super) fn has_special_part(&self, ty: Ty) -> bool {
        match self.resolved(ty).map(|composite| &composite.shape) {
            Some(&Shape::Array(_, element)) => self.has_special_part(element),
            Some(Shape::Struct { fields, .. }) => {
                fields.iter().any(|&ty| self.has_special_part(ty))
            }
            Some(Shape::Foreign { .. }) => true,
            _ => ty.float16().is_some(),
        }
    }

    /// The scalars that a value of this type is split into.
    pub(super) fn leaves(&mut self, ty: Ty) -> Result<Leaves> {
        let mut leaves = Leaves::new();
        match ty.single() {
            Some(scalar) => leaves.push((scalar, 0)),
            None if ty == Ty::VOID => {}
            None if let Some(bits) = self.wide_bits(ty) => leaves.extend(wide::limbs(bits)),
            None => {
                // This lays the type out, and refuses all but an array or a struct.
                self.member_count(ty)?;
                if self.composite(ty).is_some_and(|composite| composite.nodes > MAX_NODES) {
                    return Err(error!(
                        Limit,
                        "a value of type `{}` has more than {MAX_NODES} parts",
                        self.name(ty)
                    ));
                }
                self.collect_leaves(ty, 0, &mut leaves)?;
            }
        }
        Ok(leaves)
    }

    fn collect_leaves(&mut self, ty: Ty, offset: u64, leaves: &mut Leaves) -> Result<()> {
        if let Some(scalar) = ty.single() {
            leaves.push((scalar, offset));
            return Ok(());
        }
        if let Some(bits) = self.wide_bits(ty) {
            leaves.extend(wide::limbs(bits).map(|(limb, at)| (limb, offset + at)));
            return Ok(());
        }
        for index in 0..self.member_count(ty)? {
            let (member, at) = self.member(ty, index)?;
            self.collect_leaves(member, offset + at, leaves)?;
        }
        Ok(())
    }

    /// The refusal of a value whose type is not a scalar that we know.
    #[cold]
    pub(super) fn no_values(&self, ty: Ty) -> Error {
        let name = self.name(ty);
        match self.composite(ty).map(|composite| &composite.shape) {
            Some(Shape::Vector(..)) => error!(Unsupported, "`{name}`: this vector is not supported")
                .with_help("a vector has from 1 to 1,024 lanes, each of up to 128 bits"),
            _ if self.wide_bits(ty).is_some() => {
                error!(Unsupported, "`{name}`: more than 128 bits are not supported here")
            }
            Some(Shape::Foreign { .. }) => error!(
                Unsupported,
                "`{name}`: values of this type are not supported"
            )
            .with_help(
                "values are integers of up to 4096 bits, pointers, `half`, `bfloat`, `float`, `double`, `fp128` and vectors",
            ),
            _ => error!(InvalidIr, "a value of type `{name}` cannot stand here"),
        }
    }

    pub(super) fn name(&self, ty: Ty) -> String {
        match (ty, self.composite(ty).map(|composite| &composite.shape)) {
            (Ty::PTR, _) => "ptr".into(),
            (Ty::FP128, _) => "fp128".into(),
            (Ty::HALF, _) => "half".into(),
            (Ty::BFLOAT, _) => "bfloat".into(),
            _ if let Some(vector) = ty.single().filter(|single| single.is_vector()) => {
                format!("<{} x {}>", vector.lanes(), self.name(ty.lane()))
            }
            (_, None) => ty.scalar().map_or("void".into(), |scalar| format!("{scalar}")),
            (_, Some(&Shape::Array(len, element))) => format!("[{len} x {}]", self.name(element)),
            (_, Some(&Shape::Vector(len, element))) => format!("<{len} x {}>", self.name(element)),
            (_, Some(Shape::Named(name))) => format!("%{}", text::excerpt(name)),
            (_, Some(Shape::Foreign { name, .. })) => text::excerpt(name),
            (_, Some(Shape::Struct { fields, .. })) => {
                format!(
                    "{{ {} }}",
                    fields.iter().map(|&field| self.name(field)).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}
