/// A keystroke allocates and frees much. In glibc's heap that scatters the trees, which then take twice as long to read.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tfshape::run()
}
