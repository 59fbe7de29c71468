//! Each form runs on the host CPU, and its translation in the simulator.

use std::ops::ControlFlow;

use loongasm::atomic::Extension;
use loongasm::emit::{Assembler, Code};
use loongasm::isa::{Cpu, Feature, Gpr};
use loongasm::sim::{Image, Machine, Protection};
use loongasm::x86::{Flags, Instruction, Options, Reg, RegisterMap};

use crate::forms::{Form, Operands, forms};
use crate::gpr;
use crate::native::{Host, Routine, State, pages};
use crate::support::{Rng, seeds};

const CPUS: [Cpu; 4] =
    [Cpu::LA464, Cpu::LA664, Cpu::LA464.with(Feature::Lamcas), Cpu::LA664.without(Feature::Lamcas)];
const STATUS: [u64; 6] = [1, 4, 0x10, 0x40, 0x80, 0x800];
/// The part of a page that accesses are aimed at the middle of.
const WINDOW: usize = 128;

/// The places in a shuffled list of host registers, after the guest's 16.
const FLAGS: usize = 16;
const BASES: usize = 17;
const OLD: usize = 19;
const ADDRESS: usize = 20;
const SCRATCH: std::ops::Range<usize> = 21..28;

struct Case<'a> {
    form: &'a Form,
    operands: Operands,
    cpu: Cpu,
    hosts: Vec<Gpr>,
    live: u64,
    deferred: Option<Extension>,
    has_address: bool,
    is_unaligned: bool,
    /// Where the window starts.
    memory: u64,
}

struct Translated {
    code: Code,
    faults: Vec<usize>,
    /// The offset of the caller's label.
    crossing: u64,
}

impl<'a> Case<'a> {
    fn new(rng: &mut Rng, form: &'a Form, cpu: Cpu, mask: usize, [low, high]: [u64; 2]) -> Self {
        let mut operands = Operands::random(rng);
        if form.has_bit_offset() {
            operands.base = operands.base.filter(|&base| base != operands.register);
            operands.index = operands.index.filter(|&(index, _)| index != operands.register);
        }
        let mut hosts = Vec::from_iter((1..32).map(gpr));
        (1..31).for_each(|last| hosts.swap(last, rng.below(last + 1)));
        let has_register = operands.base.is_some() || operands.index.is_some();
        let reaches_high = operands.segment.is_some()
            || !operands.is_short && (has_register || operands.is_relative);
        let deferred =
            (mask == 64).then(|| rng.pick(&[Extension::Any, Extension::Sign, Extension::Zero]));
        Self {
            form,
            operands,
            cpu: if form.bits == 128 { Cpu::LA664 } else { cpu },
            hosts,
            live: (0..6).filter(|flag| mask >> flag & 1 == 1).map(|flag| STATUS[flag]).sum(),
            deferred,
            has_address: rng.one_in(8) && !(operands.is_short && form.has_bit_offset()),
            is_unaligned: rng.one_in(2),
            memory: if reaches_high { high } else { low },
        }
    }

    /// An address with no register is fixed by the displacement, to within the base of a segment.
    fn bytes(&mut self, rng: &mut Rng, rip: u64) -> Vec<u8> {
        let Operands { base, index, segment, is_relative, .. } = self.operands;
        if base.is_none() && index.is_none() && segment.is_none() {
            let next =
                if is_relative { rip + self.form.encode(&self.operands).len() as u64 } else { 0 };
            self.operands.displacement = self.target(rng).wrapping_sub(next) as i32;
        }
        self.form.encode(&self.operands)
    }

    fn target(&self, rng: &mut Rng) -> u64 {
        let offset = WINDOW as u64 / 2 + rng.below(16) as u64;
        let is_any = self.is_unaligned && rng.one_in(if self.form.bits < 64 { 1 } else { 4 });
        self.memory + if is_any { offset } else { offset & !u64::from(self.form.bits / 8 - 1) }
    }

    fn bit_offset(&self, state: &State) -> u64 {
        let number = state.gpr[usize::from(self.operands.register)] as i64;
        let unused = 64 - self.form.bits.min(64);
        let units = number << unused >> unused >> self.form.bits.ilog2();
        if self.form.has_bit_offset() {
            units.wrapping_mul(i64::from(self.form.bits / 8)) as u64
        } else {
            0
        }
    }

    /// Only to aim the access. If this were wrong, the host would change other memory.
    fn address(&self, state: &State, next: u64) -> u64 {
        let Operands { segment, is_short, is_relative, base, index, displacement, .. } =
            self.operands;
        let terms = [
            if is_relative { next } else { 0 },
            base.map_or(0, |base| state.gpr[usize::from(base)]),
            index.map_or(0, |(index, scale)| state.gpr[usize::from(index)] << scale),
            displacement as u64,
            self.bit_offset(state),
        ];
        let sum = terms.into_iter().fold(0, u64::wrapping_add)
            & if is_short { 0xffff_ffff } else { u64::MAX };
        sum.wrapping_add(segment.map_or(0, |segment| state.bases[segment]))
    }

    /// `None` if the access could not be aimed.
    fn state(&self, rng: &mut Rng, next: u64) -> Option<(State, u64)> {
        let bits = self.form.bits.min(64);
        let Operands { base, index, segment, .. } = self.operands;
        let mut state = State { eflags: 0x202 | rng.word() & 0x8d5, ..State::default() };
        for register in &mut state.gpr {
            let low = u64::MAX >> (64 - rng.pick(&[bits, bits, 16, 32, 64]));
            *register = rng.edge(low.count_ones()) as u64 & low | rng.word() & !low;
        }
        let has_register = base.is_some() || index.is_some();
        if self.form.has_bit_offset() && (!has_register || rng.one_in(2)) {
            state.gpr[usize::from(self.operands.register)] =
                (rng.below(512) as u64).wrapping_sub(256);
        }
        state.bases = [0; 2].map(|_| self.memory - rng.below(1 << 30) as u64);
        let gap = self.target(rng).wrapping_sub(self.address(&state, next));
        match (base.or(index.map(|(index, _)| index)), segment) {
            (Some(free), _) => {
                let weight = u64::from(base.is_some())
                    + index.filter(|&(index, _)| index == free).map_or(0, |(_, scale)| 1 << scale);
                state.gpr[usize::from(free)] =
                    state.gpr[usize::from(free)].wrapping_add(gap / weight);
            }
            (None, Some(segment)) => state.bases[segment] = state.bases[segment].wrapping_add(gap),
            (None, None) => {}
        }
        let address = self.address(&state, next);
        let is_aimed = address.wrapping_sub(self.memory) <= WINDOW as u64 - 16
            && (self.is_unaligned || address.is_multiple_of(u64::from(self.form.bits / 8)));
        (is_aimed && state.bases.iter().all(|&base| base < (1 << 47) - 4096))
            .then_some((state, address))
    }

    /// Often what the instruction compares memory with, or what makes its result zero.
    fn contents(&self, rng: &mut Rng, state: &State) -> u128 {
        let [rax, rdx, source] =
            [0, 2, usize::from(self.operands.register)].map(|n| u128::from(state.gpr[n]));
        let accumulator = if self.form.name == "cmpxchg8b" {
            rdx << 32 | rax & 0xffff_ffff
        } else {
            rdx << 64 | rax
        };
        let immediate = self.operands.immediate as u128;
        let near = accumulator ^ 1 << rng.below(self.form.bits as usize);
        let edge = rng.edge(self.form.bits) as u128;
        if self.form.name.starts_with("cmpxchg") {
            rng.pick(&[accumulator, accumulator, near, edge])
        } else {
            rng.pick(&[
                edge,
                edge,
                edge,
                source,
                source.wrapping_neg(),
                !source,
                immediate,
                !immediate,
            ])
        }
    }

    fn translate(&self, guest: &Instruction) -> Translated {
        let hosts = &self.hosts;
        let map =
            RegisterMap::new().flags(hosts[FLAGS]).fs_base(hosts[BASES]).gs_base(hosts[BASES + 1]);
        let map =
            Reg::ALL.into_iter().zip(hosts).fold(map, |map, (guest, &host)| map.guest(guest, host));
        let mut asm = Assembler::new(self.cpu);
        let mut options = Options::new().live_flags(Flags::from_eflags(self.live as u32));
        let crossing = asm.label();
        options =
            self.deferred.map_or(options, |extension| options.defer_flags(hosts[OLD], extension));
        options = if self.has_address { options.address(hosts[ADDRESS]) } else { options };
        options = if self.is_unaligned { options.unaligned(crossing) } else { options };
        let translation =
            guest.translate(&mut asm, &map.scratch(&hosts[SCRATCH]), options).unwrap();
        asm.nop();
        asm.bind(crossing);
        asm.nop();
        let code = asm.finish().unwrap();
        let faults = translation.fault_offsets(&code).collect();
        let crossing = code.offset(crossing).unwrap() as u64;
        Translated { code, faults, crossing }
    }

    /// The contents of `hosts`.
    fn registers(&self, state: &State, address: u64, garbage: u64) -> Vec<u64> {
        let eflags = state.eflags & 0x8d5 | garbage & !0x8d5;
        let operand = address.wrapping_sub(self.bit_offset(state));
        let named = [&state.gpr[..], &[eflags], &state.bases, &[garbage, operand]].concat();
        named.into_iter().chain((1..).map(|n| garbage.rotate_left(n))).take(31).collect()
    }

    fn crosses(&self, address: u64) -> bool {
        let unit = if self.form.bits == 128 { 16 } else { 8 };
        address % unit + u64::from(self.form.bits / 8) > unit
    }

    fn without_scratch(&self, mut registers: Vec<u64>) -> Vec<u64> {
        registers[SCRATCH].fill(0);
        registers
    }

    /// The registers and the memory afterwards. Until the last access, the guest must be as it was.
    fn simulate(
        &self,
        machine: &mut Machine,
        translated: &Translated,
        before: &[u64],
        crosses: bool,
    ) -> Vec<u64> {
        let end = Image::RAW_START + translated.crossing - if crosses { 0 } else { 4 };
        let thread = machine.threads_mut()[0].jump_to(Image::RAW_START).end_at(end);
        self.hosts.iter().zip(before).for_each(|(&host, &value)| _ = thread.set_gpr(host, value));
        let mut has_written = false;
        let kept = |host: &Gpr| !self.hosts[SCRATCH].contains(host);
        let outcome = machine.trace(|step| {
            let is_access =
                step.inst().unwrap().opcode().memory().is_some_and(|effect| effect.bytes() > 0);
            assert_eq!(
                is_access,
                translated.faults.contains(&((step.address() - Image::RAW_START) as usize))
            );
            assert!(!(is_access && has_written), "guest state changes before an access");
            let inst = step.inst().unwrap();
            let written = inst
                .opcode()
                .fields()
                .iter()
                .zip(inst.operands())
                .filter(|(field, _)| field.is_written());
            has_written |= written.into_iter().any(|(_, operand)| {
                self.hosts.iter().any(|host| kept(host) && operand == (*host).into())
            });
            ControlFlow::Continue(())
        });
        outcome.unwrap();
        self.without_scratch(Vec::from_iter(
            self.hosts.iter().map(|&host| machine.threads()[0].gpr(host)),
        ))
    }

    /// What the registers must hold, given what the host made of them. `found` fills in what is open.
    fn expected(&self, before: &[u64], native: &State, old: u64, found: &[u64]) -> Vec<u64> {
        let mut expected = before.to_vec();
        let live = self.live & !self.form.undefined_flags();
        expected[..16].copy_from_slice(&native.gpr);
        expected[FLAGS] = native.eflags & live | before[FLAGS] & !live;
        let unused = 64 - self.form.bits.min(64);
        expected[OLD] = match self.deferred {
            None => before[OLD],
            Some(Extension::Sign) => ((old << unused) as i64 >> unused) as u64,
            Some(Extension::Zero) => old << unused >> unused,
            Some(_) => found[OLD] ^ (found[OLD] ^ old) << unused >> unused,
        };
        self.without_scratch(expected)
    }

    /// Returns how many states were tried.
    fn compare(
        &self,
        rng: &mut Rng,
        (host, routine): (&Host, &Routine),
        guest: &Instruction,
        window: &mut [u8],
    ) -> usize {
        let translated = self.translate(guest);
        let mut machine = Machine::new(Image::raw(&translated.code.to_bytes()), self.cpu);
        machine.map(self.memory, window, Protection::Writable).unwrap();
        machine.spawn(Image::RAW_START).unwrap();
        let next = guest.rip() + guest.size() as u64;
        let states = Vec::from_iter((0..12).filter_map(|_| self.state(rng, next)));
        for &(state, address) in &states {
            window.fill_with(|| rng.word() as u8);
            let offset = (address - self.memory) as usize;
            let contents = self.contents(rng, &state);
            let bytes = self.form.bits as usize / 8;
            window[offset..][..bytes].copy_from_slice(&contents.to_le_bytes()[..bytes]);
            machine.write(self.memory, window).unwrap();
            let before = self.registers(&state, address, rng.word());
            let crosses = self.crosses(address);
            let found = self.simulate(&mut machine, &translated, &before, crosses);
            let expected = if crosses {
                self.without_scratch(before)
            } else {
                self.expected(&before, &host.run(routine, state, window), contents as u64, &found)
            };
            let mut memory = [0; WINDOW];
            machine.read(self.memory, &mut memory).unwrap();
            let context = || {
                format!(
                    "`{guest}` on {contents:#x} with {state:x?}\n{}",
                    loongasm::syntax::code_listing(&translated.code, &Default::default())
                )
            };
            assert!(
                found == expected && memory == *window,
                "{}\n{found:x?}\n{expected:x?}",
                context()
            );
        }
        states.len()
    }
}

#[test]
fn every_form_does_what_the_host_does_under_every_flag_mask() {
    let host = Host::new();
    let mut memories = [pages(true), pages(false)];
    let starts = memories.each_ref().map(|memory| memory.as_ptr() as u64);
    for (form, seed) in forms().iter().flat_map(|form| seeds(0..1).map(move |seed| (form, seed))) {
        let mut rng = Rng::new(
            seed << 32
                | form
                    .encode(&Operands::plain(0))
                    .iter()
                    .fold(0, |all, &byte| all * 7 + u64::from(byte)),
        );
        // The masks are 0 to 63, and 64 stands for deferred flags.
        let masks = (0..64).chain([0, 64].repeat(8));
        for (mask, cpu) in masks.flat_map(|mask| [(mask, CPUS[0]), (mask, CPUS[1 + mask % 3])]) {
            let is_tried = (0..50).any(|_| {
                let mut case = Case::new(&mut rng, form, cpu, mask, starts);
                let mut guest = None;
                let routine = host.routine(case.operands.segment.is_some(), |rip| {
                    let bytes = case.bytes(&mut rng, rip);
                    guest = Some(Instruction::decode(&bytes, rip).unwrap());
                    assert_eq!(guest.unwrap().size(), bytes.len());
                    bytes
                });
                let window = &mut memories[usize::from(case.memory == starts[1])][..WINDOW];
                case.compare(&mut rng, (&host, &routine), &guest.unwrap(), window) > 0
            });
            assert!(is_tried, "{form:?}");
        }
    }
}
