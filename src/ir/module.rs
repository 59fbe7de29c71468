//! Modules: named functions and variables.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::debug::DebugInfo;
use super::function::Function;
use super::graph::{Edges, Graph};
use super::stamp::Stamps;
use super::{Access, Builder, Global, Signature, verify};
use crate::error::{Error, Result, error};
use crate::module::symbol::Visibility;
use crate::module::{Binding, check_alignment};
use crate::text::limits::MAX_DEPTH;

/// Globals that the linker takes from only one of the objects that have them. Holds an index into
/// `Module::comdats`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comdat(pub(crate) u32);

/// What to say of any call of a function that the source wants no call of.
#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    pub(crate) is_error: bool,
    pub(crate) note: String,
}

/// The functions and variables of one object file. Every function in it has been verified, apart from
/// the types in graphs.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) globals: Vec<GlobalData>,
    /// The defined globals, in the order of their definitions.
    pub(crate) definitions: Vec<Global>,
    /// Whether the source says that it is for an executable, and not for a shared library.
    pub(crate) is_for_executable: bool,
    /// Whether every call that may leave the executable or library avoids the PLT.
    pub(crate) calls_through_got: bool,
    /// The names of the comdats.
    pub(crate) comdats: Vec<String>,
    /// Each line of assembly that stands outside the functions, with the line of the IR's text that has it.
    pub(crate) assembly: Vec<(u32, Vec<u8>)>,
    pub(crate) debug: Option<Box<DebugInfo>>,
    /// For each type that a specification accesses memory as: the number of its node, and then those of
    /// its ancestors.
    pub(crate) access_types: Vec<Vec<u32>>,
    /// What the front end has to say.
    pub(crate) warnings: Vec<Error>,
    /// Why a module that was read as a specification cannot be compiled.
    pub(crate) refusal: Option<Error>,
    stamps: Stamps,
    by_name: HashTable<Global>,
    hasher: DefaultHashBuilder,
}

#[derive(Clone, Debug)]
pub(crate) struct GlobalData {
    pub(crate) name: String,
    pub(crate) linkage: Linkage,
    pub(crate) section: Option<Box<str>>,
    /// Whether `section` is for zeros alone, whatever its name.
    pub(crate) is_section_reserved: bool,
    pub(crate) align: u64,
    /// Whether the linker must keep it even if nothing refers to it.
    pub(crate) is_retained: bool,
    /// Whether it is a function such as `setjmp`.
    pub(crate) returns_twice: bool,
    /// Whether calls of it avoid the PLT, and so are bound when the program is loaded.
    pub(crate) is_called_through_got: bool,
    pub(crate) complaint: Option<Box<Complaint>>,
    pub(crate) comdat: Option<Comdat>,
    /// The line of the source that declares it, or 0.
    pub(crate) line: u32,
    pub(crate) body: Body,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Linkage {
    pub(crate) binding: Binding,
    pub(crate) visibility: Visibility,
    /// Whether the source promises that it is in this executable or library, and not overridden.
    pub(crate) is_dso_local: bool,
    /// Set if each thread has its own.
    pub(crate) tls_model: Option<TlsModel>,
}

/// How code finds a thread-local variable. Each is faster than the last, and assumes more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TlsModel {
    GeneralDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    /// Defined elsewhere. A function may have a known signature.
    External(Option<Box<Signature>>),
    Function(Box<Function>),
    Graph(Box<(Graph, Edges)>),
    Variable(Box<Variable>),
    /// Zeroed storage of this size that the linker merges with others of the same name.
    Common(u64),
    /// Another name for a place within a definition, and the size of what is there.
    Alias {
        target: Global,
        offset: i64,
        size: u64,
    },
    /// The function whose address this resolver returns when the program is loaded.
    Indirect(Global),
    /// A function that the front end could not read, and why.
    Refused(Error),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub(crate) size: u64,
    /// The first bytes. The rest are zero.
    pub(crate) bytes: Vec<u8>,
    /// The addresses that it holds: where, of what, and plus how much. In order of place.
    pub(crate) pointers: Vec<(u64, Global, i64)>,
    /// The 32-bit distances that it holds, from its own start to an address, in the form of `pointers`.
    pub(crate) distances: Vec<(u64, Global, i64)>,
    pub(crate) is_constant: bool,
}

impl Default for Linkage {
    fn default() -> Self {
        Self {
            binding: Binding::Global,
            visibility: Visibility::Default,
            is_dso_local: false,
            tls_model: None,
        }
    }
}

impl GlobalData {
    pub(crate) fn is_defined(&self) -> bool {
        !matches!(self.body, Body::External(_))
    }

    /// Whether its address is a fixed distance from the code, rather than in the global offset table.
    pub(crate) fn is_near(&self) -> bool {
        let Linkage { binding, visibility, is_dso_local, .. } = self.linkage;
        let may_be_null = binding == Binding::Weak && !self.is_defined();
        (is_dso_local || binding == Binding::Local || visibility != Visibility::Default)
            && !may_be_null
            && !matches!(self.body, Body::Indirect(_))
    }

    /// The bytes of a variable that is defined here.
    pub(crate) fn size(&self) -> Option<u64> {
        match &self.body {
            Body::Variable(variable) => Some(variable.size),
            &Body::Common(size) => Some(size),
            &Body::Alias { size, .. } => Some(size),
            _ => None,
        }
    }

    pub(crate) fn signature(&self) -> Option<&Signature> {
        match &self.body {
            Body::External(signature) => signature.as_deref(),
            Body::Function(function) => Some(&function.signature),
            Body::Graph(graph) => Some(&graph.0.builder.function.signature),
            _ => None,
        }
    }
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// The global with this name. Until it is defined, it refers to one in another object.
    pub fn global(&mut self, name: &str) -> Global {
        let Self { globals, by_name, hasher, stamps, .. } = self;
        let name_of = |global: &Global| globals[global.0 as usize].name.as_str();
        let entry = by_name.entry(
            hasher.hash_one(name),
            |g| name_of(g) == name,
            |g| hasher.hash_one(name_of(g)),
        );
        let next = globals.len() as u32;
        let global = *entry.or_insert_with(|| Global(next, stamps.issue(next))).get();
        if global.0 == next {
            globals.push(GlobalData {
                name: name.into(),
                linkage: Linkage::default(),
                section: None,
                is_section_reserved: false,
                align: 1,
                is_retained: false,
                returns_twice: false,
                is_called_through_got: false,
                complaint: None,
                comdat: None,
                line: 0,
                body: Body::External(None),
            });
        }
        global
    }

    /// Verifies what `builder` has built, and defines `global` as that function.
    pub fn define_function(
        &mut self,
        global: Global,
        binding: Binding,
        builder: Builder,
    ) -> Result<()> {
        self.check_undefined(global)?;
        let verified = builder.into_function().and_then(|it| self.verify(&it).map(|()| it));
        let function = verified.map_err(|error| error.in_function(&self.data(global).name))?;
        self.define(global, binding, Body::Function(Box::new(function)))
    }

    /// Defines `global` as the function that `graph` describes. A cycle is an error here, and a wrong
    /// type when the module is compiled. The interpreter does not run graphs.
    pub fn define_graph(
        &mut self,
        global: Global,
        binding: Binding,
        mut graph: Graph,
    ) -> Result<()> {
        self.check_undefined(global)?;
        let edges = self.verified_edges(&mut graph);
        let edges = edges.map_err(|error| error.in_function(&self.data(global).name))?;
        self.define(global, binding, Body::Graph(Box::new((graph, edges))))
    }

    /// Verifies a function that may name the globals of this module.
    pub(crate) fn verify(&self, function: &Function) -> Result<()> {
        verify::handles(function, |global| self.has(global))?;
        verify::structure(function)
    }

    fn verified_edges(&self, graph: &mut Graph) -> Result<Edges> {
        graph.builder.check_use()?;
        if graph.regions[0].tail.is_none() {
            return Err(error!(InvalidIr, "the graph does not say what it returns"));
        }
        verify::handles(&graph.builder.function, |global| self.has(global))?;
        Edges::new(graph)
    }

    /// Defines `global` as writable data, aligned to `align` bytes.
    pub fn define_variable(
        &mut self,
        global: Global,
        binding: Binding,
        bytes: &[u8],
        align: u64,
    ) -> Result<()> {
        check_alignment(align)?;
        let variable =
            Variable { size: bytes.len() as u64, bytes: bytes.into(), ..Variable::default() };
        self.define(global, binding, Body::Variable(Box::new(variable)))?;
        self.data_mut(global).align = align;
        Ok(())
    }

    pub(crate) fn define(&mut self, global: Global, binding: Binding, body: Body) -> Result<()> {
        self.check_undefined(global)?;
        self.definitions.push(global);
        let data = self.data_mut(global);
        data.linkage.binding = binding;
        data.body = body;
        Ok(())
    }

    /// Whether `global` is one of this module's.
    fn has(&self, global: Global) -> bool {
        (global.0 as usize) < self.globals.len() && self.stamps.accepts(global.0, global.1)
    }

    fn check_undefined(&self, global: Global) -> Result<()> {
        if !self.has(global) {
            return Err(error!(Symbol, "the global belongs to another module"));
        }
        let data = self.data(global);
        if data.is_defined() {
            return Err(error!(Symbol, "`{}` is defined twice", data.name));
        }
        Ok(())
    }

    /// What `global` stands for, and at what offset. `None` if it is in a cycle of aliases.
    pub(crate) fn resolved(&self, mut global: Global) -> Option<(Global, i64)> {
        let mut total = 0_i64;
        for _ in 0..MAX_DEPTH {
            let Body::Alias { target, offset, .. } = self.data(global).body else {
                return Some((global, total));
            };
            global = target;
            total = total.wrapping_add(offset);
        }
        None
    }

    /// Whether their types let two accesses overlap: one is the other, or is more general, as `char` is.
    pub(crate) fn may_alias(&self, a: Access, b: Access) -> bool {
        let lineage =
            |access: Access| self.access_types.get(usize::from(access.type_tag?.get()) - 1);
        let includes = |general: &[u32], special: &[u32]| {
            general.first().is_none_or(|it| special.contains(it))
        };
        lineage(a).zip(lineage(b)).is_none_or(|(a, b)| includes(a, b) || includes(b, a))
    }

    /// The fastest model that is sure to link, if the global is thread-local.
    pub(crate) fn tls_model(&self, global: Global) -> Option<TlsModel> {
        let data = self.data(global);
        let safe = match (self.is_for_executable, data.is_near()) {
            (true, true) => TlsModel::LocalExec,
            (true, false) => TlsModel::InitialExec,
            (false, _) => TlsModel::GeneralDynamic,
        };
        data.linkage.tls_model.map(|asked| asked.max(safe))
    }

    /// Whether `callee` is sure to end up in the same section as `caller`, and so within reach of `bl`.
    pub(crate) fn is_neighbour(&self, caller: Global, callee: Global) -> bool {
        let caller = self.data(caller);
        let callee = self.data(callee);
        let is_final = callee.is_near() && callee.linkage.binding != Binding::Weak;
        is_final
            && matches!(callee.body, Body::Function(_))
            && callee.section == caller.section
            && callee.comdat == caller.comdat
    }

    pub(crate) fn find(&self, name: &str) -> Option<Global> {
        self.by_name
            .find(self.hasher.hash_one(name), |&global| self.data(global).name == name)
            .copied()
    }

    pub(crate) fn data(&self, global: Global) -> &GlobalData {
        &self.globals[global.0 as usize]
    }

    pub(crate) fn data_mut(&mut self, global: Global) -> &mut GlobalData {
        &mut self.globals[global.0 as usize]
    }
}
