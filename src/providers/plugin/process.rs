//! A provider's process: started as go-plugin wants it, kept from blocking on its output, and never left behind.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::Fault;

/// Every provider refuses to start without this. It is no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const LOG_LEVELS: [&str; 6] = [
    "TF_LOG_SDK",
    "TF_LOG_SDK_PROTO",
    "TF_LOG_SDK_FRAMEWORK",
    "TF_LOG_SDK_HELPER_SCHEMA",
    "TF_LOG_SDK_MUX",
    "TF_LOG_PROVIDER",
];
/// They would make a provider use TLS or a multiplexed connection, or write logs and requests to files.
const UNWANTED_VARIABLES: [&str; 5] =
    ["PLUGIN_CLIENT_CERT", "PLUGIN_MULTIPLEX_GRPC", "TF_LOG", "TF_LOG_PATH", "TF_LOG_SDK_PROTO_DATA_DIR"];
/// How much a provider may write between two answers.
const FLOOD_BYTES: usize = 64 << 20;
const LINE_BYTES: u64 = 64 << 10;
/// How long the output of a process that has ended may take to arrive.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Counts what a provider has written since its last answer.
#[derive(Clone, Debug, Default)]
pub struct Noise(Arc<AtomicUsize>);

impl Noise {
    pub fn add(&self, bytes: usize) -> Result<(), Fault> {
        if self.0.fetch_add(bytes, Ordering::Relaxed) > FLOOD_BYTES { Err(Fault::Flooded) } else { Ok(()) }
    }

    pub fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

pub struct Process {
    child: Child,
    #[cfg(unix)]
    group: Option<group::Group>,
    /// Each ends with its stream, and yields the line that best explains a crash.
    readers: [JoinHandle<Result<String, Fault>>; 2],
    _socket_folder: TempDir,
}

impl Process {
    /// Also returns the first line of its standard output, which is the handshake.
    pub fn start(binary: &Path, folder: &Path, noise: &Noise) -> io::Result<(Self, oneshot::Receiver<String>)> {
        let socket_folder = socket_folder()?;
        let mut command = Command::new(binary);
        for name in UNWANTED_VARIABLES {
            command.env_remove(name);
        }
        command
            .current_dir(folder)
            .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
            .env("PLUGIN_PROTOCOL_VERSIONS", "6,5")
            .env("PLUGIN_UNIX_SOCKET_DIR", socket_folder.path())
            // Older providers put their socket here instead.
            .envs(socket_folder.path().parent().map(|folder| ("TMPDIR", folder)))
            .env("PLUGIN_MIN_PORT", "10000")
            .env("PLUGIN_MAX_PORT", "25000")
            .env("CHECKPOINT_DISABLE", "1")
            .envs(LOG_LEVELS.map(|name| (name, "off")))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        #[cfg(unix)]
        group::lead(&mut command);
        let mut child = command.spawn()?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (first_line, handshake) = oneshot::channel();
        let process = Self {
            #[cfg(unix)]
            group: group::Group::watch(&child, socket_folder.path()),
            child,
            readers: [
                tokio::spawn(drain(stdout, noise.clone(), Some(first_line))),
                tokio::spawn(drain(stderr, noise.clone(), None)),
            ],
            _socket_folder: socket_folder,
        };
        Ok((process, handshake))
    }

    /// Waits until it exits or floods its output. To be called once.
    pub async fn fault(&mut self) -> Fault {
        let [stdout, stderr] = &mut self.readers;
        let last_words = async {
            let stdout = async { stdout.await.unwrap_or(Err(Fault::Stopped)) };
            let stderr = async { stderr.await.unwrap_or(Err(Fault::Stopped)) };
            tokio::try_join!(stdout, stderr).map(|(_, words)| words)
        };
        tokio::pin!(last_words);
        let (status, words) = tokio::select! {
            words = &mut last_words => match words {
                Ok(words) => (self.child.wait().await, words),
                Err(fault) => return fault,
            },
            status = self.child.wait() => {
                (status, tokio::time::timeout(LAST_WORDS, last_words).await.ok().and_then(Result::ok).unwrap_or_default())
            }
        };
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        Fault::Crashed(if words.is_empty() { status } else { format!("{status}; {words}") })
    }

    /// Nothing that was asked of it has state to save, so it is killed outright.
    pub async fn stop(mut self) {
        #[cfg(unix)]
        if let Some(group) = self.group.take() {
            group.kill().await;
        }
        _ = self.child.kill().await;
        self.readers.iter().for_each(JoinHandle::abort);
    }
}

/// In the user's temporary folder, unless a provider could not make a socket there or name it in its handshake.
fn socket_folder() -> io::Result<TempDir> {
    /// The path of a socket has 103 bytes on macOS, and the provider adds `/plugin` and up to ten digits.
    const MOST_BYTES: usize = 86;
    let mut builder = tempfile::Builder::new();
    builder.prefix("tfshape");
    let will_do = |path: &str| path.len() <= MOST_BYTES && !path.contains(['|', '\n']);
    match builder.tempdir() {
        Ok(folder) if folder.path().to_str().is_some_and(will_do) => Ok(folder),
        _ if cfg!(unix) => builder.tempdir_in("/tmp"),
        other => other,
    }
}

/// Reads a stream to its end. Returns the first line of a Go panic, or else the last line.
async fn drain(
    stream: impl AsyncRead + Unpin,
    noise: Noise,
    mut first_line: Option<oneshot::Sender<String>>,
) -> Result<String, Fault> {
    let mut stream = BufReader::new(stream);
    let (mut line, mut kept) = (Vec::new(), Vec::new());
    while let Ok(length @ 1..) = (&mut stream).take(LINE_BYTES).read_until(b'\n', &mut line).await {
        // A short line costs about as much to read as a longer one.
        noise.add(length.max(128))?;
        if let Some(sender) = first_line.take() {
            _ = sender.send(String::from_utf8_lossy(&line).into_owned());
        }
        if !kept.starts_with(b"panic: ") && !kept.starts_with(b"fatal error: ") && !line.trim_ascii().is_empty() {
            std::mem::swap(&mut line, &mut kept);
        }
        line.clear();
    }
    Ok(String::from_utf8_lossy(kept.trim_ascii()).into_owned())
}

/// A provider leads a process group, so that whatever it starts ends with it.
#[cfg(unix)]
mod group {
    use super::{Child, Command, Path, Stdio};

    /// Waits for its standard input to close, which it does however tfshape ends; then cleans up and kills the group.
    const WATCHDOG: &str = r#"read -r _; rm -f -- "$1"/plugin*; rmdir -- "$1"; kill -s KILL 0"#;

    pub fn lead(command: &mut Command) {
        command.process_group(0);
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call, which is safe between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            });
        }
    }

    pub struct Group {
        id: libc::pid_t,
        /// As a member, it also keeps the group's id from being given to another process.
        watchdog: Child,
    }

    impl Group {
        /// Nothing on a system with no shell.
        pub fn watch(leader: &Child, socket_folder: &Path) -> Option<Self> {
            let id = leader.id()?.try_into().ok()?;
            let mut command = Command::new("/bin/sh");
            command.args(["-c", WATCHDOG, "tfshape-watchdog"]).arg(socket_folder).current_dir("/").process_group(id);
            let watchdog = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
            Some(Self { id, watchdog })
        }

        pub async fn kill(mut self) {
            // SAFETY: the call takes no pointers.
            unsafe { libc::killpg(self.id, libc::SIGKILL) };
            _ = self.watchdog.wait().await;
        }
    }
}
