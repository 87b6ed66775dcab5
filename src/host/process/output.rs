//! Reads what a command prints, in bounded memory.

use std::convert::Infallible;
use std::future;
use std::io::{self, PipeWriter};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::host::log::Log;

const KEPT_BYTES: usize = 16 << 10;
const CHUNK_BYTES: usize = 16 << 10;

/// As much as a pipe can hold. Anything more comes from a process that left the session, and is not waited for.
const LAST_CHUNKS: usize = (1 << 20) / CHUNK_BYTES;

pub type Listen = Box<dyn FnMut(&[u8]) + Send + Sync>;

#[derive(Default)]
pub struct Output {
    tail: Vec<u8>,
    stdout_start: Vec<u8>,
    stdout_hash: Sha256,
}

impl Output {
    /// The last characters of both streams.
    pub fn tail(&self, characters: usize) -> String {
        let text = self.text();
        text.chars().skip(text.chars().count().saturating_sub(characters)).collect()
    }

    /// The start and the end of what is kept. Some programs give the cause first, and then pages of usage.
    pub fn both_ends(&self, characters: usize) -> String {
        let text = self.text();
        if text.chars().count() <= characters {
            return text;
        }
        let start: String = text.chars().take(characters / 2).collect();
        format!("{start}\n…\n{}", self.tail(characters / 2))
    }

    /// Without colours.
    fn text(&self) -> String {
        console::strip_ansi_codes(&String::from_utf8_lossy(&self.tail)).trim_end().to_owned()
    }

    /// The first 16 KiB of standard output, if the job reads it.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.stdout_start).trim().to_owned()
    }

    /// Of all standard output, if the job reads it.
    pub fn stdout_hash(&self) -> String {
        hex::encode(self.stdout_hash.clone().finalize())
    }

    fn push(&mut self, bytes: &[u8], is_stdout: bool, log: &mut Log) {
        log.write(bytes);
        self.tail.extend(bytes);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES));
        if is_stdout {
            self.stdout_hash.update(bytes);
            self.stdout_start.extend(bytes.iter().take(KEPT_BYTES - self.stdout_start.len()));
        }
    }
}

pub(super) struct Pipes {
    /// Standard error, and standard output unless that is kept apart. Each is `None` once it has ended.
    shared: Option<Receiver>,
    stdout: Option<Receiver>,
    output: Output,
    pub listen: Option<Listen>,
}

impl Pipes {
    /// Also gives the command's standard output and standard error.
    pub fn open(stdout_apart: bool) -> io::Result<(Self, PipeWriter, PipeWriter)> {
        let pipe =
            || io::pipe().and_then(|(reader, writer)| Ok((Some(Receiver::from_owned_fd(reader.into())?), writer)));
        let (shared, stderr_writer) = pipe()?;
        let (stdout, stdout_writer) = if stdout_apart { pipe()? } else { (None, stderr_writer.try_clone()?) };
        Ok((Self { shared, stdout, output: Output::default(), listen: None }, stdout_writer, stderr_writer))
    }

    /// Cancels `silent` if nothing comes for as long as `silence`.
    pub async fn copy_to(
        &mut self,
        log: &mut Log,
        silence: Option<Duration>,
        silent: &CancellationToken,
    ) -> Infallible {
        let (mut shared, mut stdout) = (vec![0; CHUNK_BYTES], vec![0; CHUNK_BYTES]);
        loop {
            tokio::select! {
                bytes = read(&mut self.shared, &mut shared) => self.output.push(&shared[..bytes], false, log),
                bytes = read(&mut self.stdout, &mut stdout) => {
                    self.listen.iter_mut().for_each(|listen| listen(&stdout[..bytes]));
                    self.output.push(&stdout[..bytes], true, log);
                }
                () = sleep(silence.unwrap_or_default()), if silence.is_some() => silent.cancel(),
            }
            // A command that prints without pause must not keep its own timeout from firing.
            tokio::task::yield_now().await;
        }
    }

    /// Takes what is still in the pipes, without waiting.
    pub fn finish(mut self, log: &mut Log) -> Output {
        let mut chunk = vec![0; CHUNK_BYTES];
        for (pipe, is_stdout) in [(&self.stdout, true), (&self.shared, false)] {
            let Some(pipe) = pipe else { continue };
            for _ in 0..LAST_CHUNKS {
                let Ok(bytes @ 1..) = rustix::io::read(pipe, &mut chunk[..]) else { break };
                self.listen.iter_mut().filter(|_| is_stdout).for_each(|listen| listen(&chunk[..bytes]));
                self.output.push(&chunk[..bytes], is_stdout, log);
            }
        }
        self.output
    }
}

async fn read(pipe: &mut Option<Receiver>, chunk: &mut [u8]) -> usize {
    if let Some(receiver) = pipe
        && let Ok(bytes @ 1..) = receiver.read(chunk).await
    {
        return bytes;
    }
    *pipe = None;
    future::pending().await
}
