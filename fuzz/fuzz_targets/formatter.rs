#![no_main]

use tfshape_fuzz::invariants::check_format;

libfuzzer_sys::fuzz_target!(|text: &str| check_format(text));
