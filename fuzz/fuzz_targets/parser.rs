#![no_main]

use tfshape_fuzz::invariants::check_reparse;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The text between the first two `@`s is typed into the rest, and then deleted again.
    let parts: Vec<&str> = text.splitn(3, '@').collect();
    let without: String = parts.iter().copied().step_by(2).collect();
    check_reparse(&without, &parts.concat());
    check_reparse(&parts.concat(), &without);
});
