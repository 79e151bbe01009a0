/// A keystroke allocates and frees much. In glibc's heap that scatters the trees, and keystrokes take half as long again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tfshape::run()
}
