//! Holds the order of the layers in `src/lib.rs`, and keeps each crate of note to the layer that wraps it.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const FIRST_WITH_IO: &str = "providers";

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn layers() -> Vec<String> {
    let root = fs::read_to_string(source().join("lib.rs")).unwrap();
    let declared = Regex::new(r"(?m)^mod (\w+);").unwrap();
    let layers = declared.captures_iter(&root).map(|found| found[1].to_owned());
    layers.filter(|layer| !files_of(layer).is_empty()).collect()
}

/// The files of a layer, without their tests, which may use anything.
fn files_of(layer: &str) -> Vec<(PathBuf, String)> {
    let files =
        ignore::WalkBuilder::new(source()).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .filter(|path| path.with_extension("").strip_prefix(source()).unwrap().starts_with(layer))
        .filter(|path| !path.strip_prefix(source()).unwrap().with_extension("").iter().any(|part| part == "tests"))
        .map(|path| {
            let text = fs::read_to_string(&path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
            (path, product)
        })
        .collect()
}

/// Each file of the layers in which the pattern occurs.
fn offenders(layers: &[String], pattern: &str) -> Vec<PathBuf> {
    let pattern = Regex::new(pattern).unwrap();
    let files = layers.iter().flat_map(|layer| files_of(layer));
    files.filter(|(_, text)| pattern.is_match(text)).map(|(path, _)| path).collect()
}

#[test]
fn every_module_is_a_layer() {
    let entries = fs::read_dir(source()).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<String> = entries.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    found.retain(|name| name != "lib" && name != "main");
    found.sort();
    let mut layers = layers();
    layers.sort();
    assert_eq!(layers, found);
}

#[test]
fn each_layer_uses_only_those_above_it() {
    let layers = layers();
    for (position, layer) in layers.iter().enumerate().skip(1) {
        let pattern = format!(r"crate::(\{{[^;]*\b)?{layer}(::|;|,|\}})");
        assert_eq!(offenders(&layers[..position], &pattern), [] as [PathBuf; 0], "these use `{layer}`");
    }
}

#[test]
fn the_upper_layers_do_no_io() {
    let layers = layers();
    let pure = &layers[..layers.iter().position(|layer| layer == FIRST_WITH_IO).unwrap()];
    let pattern = r"\b(std::(fs|process|env)|tokio|TcpStream)\b|\.(exists|is_dir|is_file|canonicalize|read_dir)\(\)";
    assert_eq!(offenders(pure, pattern), [] as [PathBuf; 0]);
}

#[test]
fn each_wrapped_crate_is_seen_in_one_layer() {
    let owners = [("hcl_edit", "syntax"), ("tonic", "providers"), ("tower_lsp", "lsp")];
    for (library, owner) in owners {
        let pattern = format!(r"\b{library}::");
        let (inside, outside): (Vec<_>, Vec<_>) = layers().into_iter().partition(|layer| layer == owner);
        assert_ne!(offenders(&inside, &pattern), [] as [PathBuf; 0], "`{owner}` does not use {library}");
        assert_eq!(offenders(&outside, &pattern), [] as [PathBuf; 0], "these use {library}");
    }
}

#[test]
fn only_the_workspace_runs_a_remedy() {
    let (inside, outside): (Vec<_>, Vec<_>) = layers().into_iter().partition(|layer| layer == "workspace");
    assert_ne!(offenders(&inside, r"\.unchecked_fixes\("), [] as [PathBuf; 0]);
    assert_eq!(offenders(&outside, r"\.unchecked_fixes\("), [] as [PathBuf; 0]);
}

#[test]
fn the_stages_of_the_analysis_use_only_those_before_them() {
    let stages = ["notes", "program", "eval", "bind", "passes"];
    for (position, stage) in stages.iter().enumerate() {
        let earlier: Vec<String> = stages[..position].iter().map(|it| format!("analysis/{it}")).collect();
        assert!(!files_of(&format!("analysis/{stage}")).is_empty());
        let pattern = format!(r"(super|analysis)::({stage}|tables)::");
        assert_eq!(offenders(&earlier, &pattern), [] as [PathBuf; 0], "these use `{stage}` or the tables");
    }
}
