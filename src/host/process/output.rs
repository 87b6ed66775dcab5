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

use super::secrets::{Blanker, Secrets};
use crate::host::log::Log;
use crate::host::sandbox::Refusals;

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
    secrets: Secrets,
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

    /// Without colours, which may have stood in the middle of a secret.
    fn text(&self) -> String {
        self.secrets.blank(console::strip_ansi_codes(&String::from_utf8_lossy(&self.tail)).trim_end())
    }

    /// The first 16 KiB of standard output, if the job reads it.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.stdout_start).trim().to_owned()
    }

    /// Of all standard output, if the job reads it.
    pub fn stdout_hash(&self) -> String {
        hex::encode(self.stdout_hash.clone().finalize())
    }

    fn keep(&mut self, blanked: &[u8], is_stdout: bool, log: &mut Log) {
        log.write(blanked);
        self.tail.extend(blanked);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES));
        if is_stdout {
            self.stdout_start.extend(blanked.iter().take(KEPT_BYTES - self.stdout_start.len()));
        }
    }
}

struct Stream {
    /// `None` once it has ended.
    pipe: Option<Receiver>,
    blanker: Blanker,
}

pub(super) struct Pipes {
    /// Standard error, and standard output unless that is kept apart.
    shared: Stream,
    stdout: Stream,
    output: Output,
    /// Is given standard output as it is, with no secret blanked.
    pub listen: Option<Listen>,
    pub refusals: Option<Refusals>,
}

impl Pipes {
    /// Also gives the command's standard output and standard error.
    pub fn open(stdout_apart: bool, secrets: &Secrets) -> io::Result<(Self, PipeWriter, PipeWriter)> {
        let pipe =
            || io::pipe().and_then(|(reader, writer)| Ok((Some(Receiver::from_owned_fd(reader.into())?), writer)));
        let (shared, stderr_writer) = pipe()?;
        let (stdout, stdout_writer) = if stdout_apart { pipe()? } else { (None, stderr_writer.try_clone()?) };
        let pipes = Self {
            shared: Stream { pipe: shared, blanker: Blanker::new(secrets) },
            stdout: Stream { pipe: stdout, blanker: Blanker::new(secrets) },
            output: Output { secrets: secrets.clone(), ..Output::default() },
            listen: None,
            refusals: None,
        };
        Ok((pipes, stdout_writer, stderr_writer))
    }

    fn stream(&mut self, is_stdout: bool) -> &mut Stream {
        if is_stdout { &mut self.stdout } else { &mut self.shared }
    }

    fn take_in(&mut self, bytes: &[u8], is_stdout: bool, log: &mut Log) {
        if is_stdout {
            self.output.stdout_hash.update(bytes);
            if let Some(listen) = &mut self.listen {
                listen(bytes);
            }
        }
        let blanked = self.stream(is_stdout).blanker.pass(bytes);
        if let Some(refusals) = &mut self.refusals {
            refusals.hear(&blanked);
        }
        self.output.keep(&blanked, is_stdout, log);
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
                bytes = read(&mut self.shared.pipe, &mut shared) => self.take_in(&shared[..bytes], false, log),
                bytes = read(&mut self.stdout.pipe, &mut stdout) => self.take_in(&stdout[..bytes], true, log),
                () = sleep(silence.unwrap_or_default()), if silence.is_some() => silent.cancel(),
            }
            // A command that prints without pause must not keep its own timeout from firing.
            tokio::task::yield_now().await;
        }
    }

    /// Takes what is still in the pipes, without waiting. Also says what the sandbox refused.
    pub fn finish(mut self, log: &mut Log) -> (Output, Vec<String>) {
        let mut chunk = vec![0; CHUNK_BYTES];
        for is_stdout in [true, false] {
            let pipe = self.stream(is_stdout).pipe.take();
            for _ in 0..LAST_CHUNKS {
                let Some(Ok(bytes @ 1..)) = pipe.as_ref().map(|pipe| rustix::io::read(pipe, &mut chunk[..])) else {
                    break;
                };
                self.take_in(&chunk[..bytes], is_stdout, log);
            }
            let held = self.stream(is_stdout).blanker.finish();
            self.output.keep(&held, is_stdout, log);
        }
        (self.output, self.refusals.map(Refusals::into_advice).unwrap_or_default())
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
