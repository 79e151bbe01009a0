fn main() -> std::process::ExitCode {
    tfshape::run()
}
