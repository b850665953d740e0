//! Reads and edits arbitrary bytes in every format. Assize is a binary, so its modules are included by path.
#![no_main]
#![allow(dead_code)]

#[path = "../../src/adr"]
mod adr {
    mod document;
    mod edit;
    pub mod invariants;
    mod name;
    mod read;
}

#[path = "../../src/base"]
mod base {
    pub mod appendix;
    mod digest;
    mod encoding;
    mod paths;
    mod source;
    pub use digest::Digest;
    pub use paths::file_name;
    pub use source::{Edit, Source, Unreadable};
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = base::Source::decode(bytes.to_vec()) {
        for path in adr::invariants::PATHS {
            adr::invariants::check(path, &source);
        }
    }
});
