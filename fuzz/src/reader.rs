//! Reads and edits arbitrary bytes in every format. Assize is a binary, so its modules are included by path.
#![no_main]

#[path = "../../src/adr"]
mod adr {
    mod appendix;
    mod document;
    mod edit;
    mod encoding;
    pub mod invariants;
    mod name;
    mod read;
    pub mod source;
}

#[path = "../../src/evidence"]
mod evidence {
    mod digest;
    pub use digest::Digest;
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = adr::source::Source::decode(bytes.to_vec()) {
        for path in adr::invariants::PATHS {
            adr::invariants::check(path, &source);
        }
    }
});
