//! Which code may run only after a test of the CPU's features.
//!
//! A *test* is `cpucfg`, a call of `getauxval`, a load of a variable that holds features, or a call of a
//! function that makes a test. What follows a branch after one is guarded. So is a function that is reached only
//! from guarded code, or only by an address that a resolver or a testing function has taken.

use alloc::vec;
use alloc::vec::Vec;

use object::elf;

use super::code::{Addresses, Code, Flow, PlacedInst};
use super::reach::Reach;
use crate::elf::read::Place;
use crate::isa::{MemoryKind, Opcode};

/// Parts of the names of the variables in which other files keep features: glibc's, OpenSSL's, libgcc's and Go's.
const FEATURE_VARIABLES: [&str; 4] = ["hwcap", "_rtld_global_ro", "cpu_features", "cpu.Loong64"];
/// How far into such a variable a load may be.
const VARIABLE_SIZE: u64 = 4096;
/// Through how many calls or variables the result of a test is followed.
const ROUNDS: usize = 4;
/// A function of more instructions does more than ask for features.
const MAX_GETTER: usize = 400;

#[derive(Default)]
struct Function {
    size: usize,
    is_resolver: bool,
    /// The first test.
    test: Option<Place>,
    /// Each branch, and where it goes.
    branches: Vec<(Place, Option<Place>)>,
    /// Each site, and where it goes.
    calls: Vec<(Place, Place)>,
    /// The places in code whose addresses it computes.
    taken: Vec<Place>,
    /// Each site, and the position that it loads from.
    loads: Vec<(Place, u64)>,
    stores: Vec<u64>,
}

impl Function {
    fn note_test(&mut self, place: Place) {
        self.test = Some(self.test.map_or(place, |known| known.min(place)));
    }

    fn is_guarded(&self, place: Place) -> bool {
        let Some(test) = self.test else { return false };
        let mut guards = self.branches.iter().filter(|&&(branch, _)| branch > test);
        guards.any(|&(branch, target)| {
            branch < place || target.is_some_and(|target| target <= place && place < test)
        })
    }
}

pub(super) struct Guards {
    /// Where each of `functions` starts, in order.
    starts: Vec<Place>,
    functions: Vec<Function>,
    /// Whether each function may run with no test before it.
    is_exposed: Vec<bool>,
}

impl Guards {
    pub(super) fn new(code: &Code<'_>, reach: &Reach) -> Self {
        let mut guards =
            Self { starts: starts(code, reach), functions: Vec::new(), is_exposed: Vec::new() };
        guards.functions.resize_with(guards.starts.len(), Function::default);
        guards.read(code, reach);
        guards.spread_tests(code);
        guards.expose(code);
        guards
    }

    pub(super) fn is_guarded(&self, place: Place) -> bool {
        self.index(place)
            .is_some_and(|index| !self.is_exposed[index] || self.functions[index].is_guarded(place))
    }

    fn index(&self, place: Place) -> Option<usize> {
        self.starts.partition_point(|&start| start <= place).checked_sub(1)
    }

    fn read(&mut self, code: &Code<'_>, reach: &Reach) {
        let asks_kernel =
            |name: &[u8]| matches!(name, b"getauxval" | b"__getauxval" | b"elf_aux_info");
        let entries = code.entries_of(asks_kernel);
        let mut addresses = Addresses::default();
        for site in reach.all_code().filter_map(|place| code.at(place)) {
            let index = self.index(site.place).expect("each section has a start");
            if self.starts[index] == site.place {
                addresses = Addresses::default();
            }
            let function = &mut self.functions[index];
            function.size += 1;
            if site.inst.opcode() == Opcode::CPUCFG
                || code.callee(site, &entries).is_some_and(asks_kernel)
            {
                function.note_test(site.place);
            }
            match code.flow(site) {
                Flow::Branch(target) => function.branches.push((site.place, target)),
                Flow::Call(Some(target)) | Flow::Jump(Some(target)) => {
                    function.calls.push((site.place, target))
                }
                _ => {}
            }
            note_addresses(code, site, &mut addresses, function);
        }
        let named = code
            .object
            .symbols
            .iter()
            .filter(|symbol| symbol.is_resolver)
            .map(|symbol| symbol.place);
        let relocations =
            code.object.dynamic_relocations.iter().filter(|it| it.kind == elf::R_LARCH_IRELATIVE.0);
        for place in
            named.chain(relocations.filter_map(|it| code.place_at(it.addend.cast_unsigned())))
        {
            if let Some(index) = self.index(place) {
                self.functions[index].is_resolver = true;
            }
        }
    }

    fn spread_tests(&mut self, code: &Code<'_>) {
        let object = code.object;
        let holds_features = |name: &[u8]| {
            FEATURE_VARIABLES
                .iter()
                .any(|part| name.windows(part.len()).any(|it| it == part.as_bytes()))
        };
        let defined = object
            .symbols
            .iter()
            .filter(|symbol| !symbol.is_function && holds_features(symbol.name));
        let relocations = object
            .sections
            .iter()
            .flat_map(|section| &section.relocations)
            .chain(&object.dynamic_relocations);
        let undefined =
            relocations.filter(|it| it.definition.is_none() && holds_features(it.symbol));
        let named = defined.map(|symbol| (code.position(symbol.place), symbol.size.max(8)));
        let mut variables =
            Vec::from_iter(named.chain(undefined.map(|it| (code.position_of(it), VARIABLE_SIZE))));
        for _ in 0..ROUNDS {
            let is_getter = Vec::from_iter(
                self.functions.iter().map(|it| it.test.is_some() && it.size <= MAX_GETTER),
            );
            let getters =
                self.functions.iter().zip(&is_getter).filter(|&(_, &is_getter)| is_getter);
            variables.extend(
                getters.flat_map(|(function, _)| &function.stores).map(|&position| (position, 8)),
            );
            variables.sort_unstable();
            variables.dedup();
            let is_variable = |position: u64| {
                let below =
                    &variables[..variables.partition_point(|&(start, _)| start <= position)];
                below.iter().rev().take(4).any(|&(start, size)| position - start < size)
            };
            for index in 0..self.functions.len() {
                let function = &self.functions[index];
                let is_test = |target| {
                    self.index(target).is_some_and(|callee| callee != index && is_getter[callee])
                };
                let call = function
                    .calls
                    .iter()
                    .find(|&&(_, target)| is_test(target))
                    .map(|&(site, _)| site);
                let load = function
                    .loads
                    .iter()
                    .find(|&&(_, position)| is_variable(position))
                    .map(|&(site, _)| site);
                call.into_iter().chain(load).for_each(|site| self.functions[index].note_test(site));
            }
        }
    }

    fn expose(&mut self, code: &Code<'_>) {
        let count = self.functions.len();
        // Whether something in the file is seen to decide when each function runs.
        let mut is_controlled = vec![false; count];
        let mut is_chosen = vec![false; count];
        for (index, function) in self.functions.iter().enumerate() {
            let callees = function.calls.iter().filter_map(|&(_, target)| self.index(target));
            callees
                .filter(|&callee| callee != index)
                .for_each(|callee| is_controlled[callee] = true);
            if function.is_resolver || function.test.is_some() {
                let chosen =
                    function.taken.iter().filter_map(|place| self.starts.binary_search(place).ok());
                chosen.filter(|&it| it != index).for_each(|it| is_chosen[it] = true);
            }
        }
        let exported =
            code.object.symbols.iter().filter(|symbol| !symbol.is_local && !symbol.is_data);
        exported
            .filter_map(|symbol| self.starts.binary_search(&symbol.place).ok())
            .for_each(|index| is_controlled[index] = false);

        self.is_exposed =
            (0..count).map(|index| !is_controlled[index] && !is_chosen[index]).collect();
        let mut pending = Vec::from_iter((0..count).filter(|&index| self.is_exposed[index]));
        while let Some(index) = pending.pop() {
            let function = &self.functions[index];
            for &(_, target) in
                function.calls.iter().filter(|&&(site, _)| !function.is_guarded(site))
            {
                if let Some(callee) = self.index(target)
                    && !core::mem::replace(&mut self.is_exposed[callee], true)
                {
                    pending.push(callee);
                }
            }
        }
    }
}

/// Where functions start, in order. Hand-written code may mark none, so a section starts one too, and so does
/// a label that control cannot fall into.
fn starts(code: &Code<'_>, reach: &Reach) -> Vec<Place> {
    let object = code.object;
    let sections = (0..object.sections.len()).map(|section| Place { section, offset: 0 });
    let functions = reach.code_where(|word| word.starts_function);
    let follows_end = |place: &Place| {
        code.at(place.plus(-4))
            .is_none_or(|site| matches!(code.flow(site), Flow::Return | Flow::Jump(_)))
    };
    let labels = object
        .symbols
        .iter()
        .filter(|symbol| !symbol.is_temporary() && reach.is_code(symbol.place));
    let mut starts = Vec::from_iter(
        sections.chain(functions).chain(labels.map(|it| it.place).filter(follows_end)),
    );
    starts.sort_unstable();
    starts.dedup();
    starts
}

fn note_addresses(
    code: &Code<'_>,
    site: PlacedInst,
    addresses: &mut Addresses,
    function: &mut Function,
) {
    match (site.kind(), addresses.accessed(site)) {
        (Some(MemoryKind::Load), Some(position)) => function.loads.push((site.place, position)),
        (Some(_), Some(position)) => function.stores.push(position),
        _ => {}
    }
    let result = addresses.execute(code, site);
    // In a linked file this is only a page, and in any file the next instruction has the whole address.
    if site.inst.opcode() != Opcode::PCALAU12I {
        function.taken.extend(
            result
                .and_then(|position| code.place_at(position))
                .filter(|&place| code.at(place).is_some()),
        );
    }
}
