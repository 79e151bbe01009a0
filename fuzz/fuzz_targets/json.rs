#![no_main]

use std::path::Path;

use tfshape_fuzz::invariants::check_tree;
use tfshape_fuzz::syntax::SourceFile;

libfuzzer_sys::fuzz_target!(|text: &str| check_tree(&SourceFile::parse(Path::new("main.tf.json").into(), text.into())));
