//! On a host that cannot run the code.

use loongasm::ErrorKind;
use loongasm::emit::Code;
use loongasm::isa::Cpu;
use loongasm::jit::{Arena, Executable};
use loongasm::module::Module;

#[test]
fn every_way_in_says_which_host_it_needs() {
    let errors = [
        Cpu::host().unwrap_err(),
        Arena::new(4096).unwrap_err(),
        Executable::from_code("f", &Code::default()).unwrap_err(),
        unsafe { Executable::load(&Module::new(), |_| None) }.unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains("needs a LoongArch Linux host"), "{error}");
        assert!(error.message().contains(std::env::consts::ARCH), "{error}");
    }
}
