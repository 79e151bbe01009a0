#![no_main]

use tfshape_fuzz::invariants::check_tokens;

libfuzzer_sys::fuzz_target!(|text: &str| check_tokens(text));
