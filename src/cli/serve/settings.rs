//! The daemon's settings. Each is a flag, an environment variable and a key of the config file.

use std::fs;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use serde::{Deserialize, Deserializer};
use tonic::transport::Identity;

use crate::cli::Common;
use crate::data_dir::DataDir;
use crate::server::{Config, DEFAULT_ADDRESS};

#[derive(clap::Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Port 0 picks a free one; any but a loopback address needs TLS [default: 127.0.0.1:7682]
    #[arg(long, value_name = "HOST:PORT", env = "ROTA_LISTEN")]
    listen: Option<String>,
    /// A PostgreSQL database that several daemons may share, instead of the store in the data directory
    #[arg(long, value_name = "postgres://…", env = "ROTA_STORE", hide_env_values = true)]
    store: Option<String>,
    /// The certificate chain for --listen, as PEM
    #[arg(long, value_name = "FILE", env = "ROTA_TLS_CERT")]
    tls_cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", env = "ROTA_TLS_KEY")]
    tls_key: Option<PathBuf>,
    /// Serves Prometheus metrics and gRPC health here too, with no TLS and no token
    #[arg(long, value_name = "HOST:PORT", env = "ROTA_METRICS_LISTEN")]
    metrics_listen: Option<String>,
    /// JSON also logs every event, with its goal, agent and turn [default: text]
    #[arg(long, env = "ROTA_LOG_FORMAT", ignore_case = true)]
    pub log_format: Option<LogFormat>,
    /// Its flag is common to all commands.
    #[arg(skip)]
    data: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

impl<'de> Deserialize<'de> for LogFormat {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        Self::from_str(&String::deserialize(value)?, true).map_err(|_| serde::de::Error::custom("must be text or json"))
    }
}

impl Settings {
    /// Relative paths in the file start from its own directory.
    pub fn read(file: &Path) -> Result<Self> {
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        // The error's own text would quote the line, which may hold the store's password.
        let mut settings: Self = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("{}:{}: {}", file.display(), before.matches('\n').count() + 1, error.message())
        })?;
        let file = path::absolute(file)?;
        for path in [&mut settings.tls_cert, &mut settings.tls_key, &mut settings.data].into_iter().flatten() {
            *path = file.parent().unwrap_or(&file).join(&path);
        }
        Ok(settings)
    }

    pub fn or(self, file: Self) -> Self {
        Self {
            listen: self.listen.or(file.listen),
            store: self.store.filter(|url| !url.is_empty()).or(file.store),
            tls_cert: self.tls_cert.or(file.tls_cert),
            tls_key: self.tls_key.or(file.tls_key),
            metrics_listen: self.metrics_listen.or(file.metrics_listen),
            log_format: self.log_format.or(file.log_format),
            data: file.data,
        }
    }

    pub fn into_config(self, common: &Common) -> Result<Config> {
        let read = |file: &Path| fs::read(file).with_context(|| format!("cannot read {}", file.display()));
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) => Some(Identity::from_pem(read(cert)?, read(key)?)),
            (None, None) => None,
            _ => bail!("TLS needs both --tls-cert and --tls-key"),
        };
        let data = match self.data.filter(|_| !common.names_data_dir()) {
            Some(data) => DataDir::new(data),
            None => common.data_dir()?,
        };
        Ok(Config {
            store: self.store.filter(|url| !url.is_empty()),
            tls,
            metrics_listen: self.metrics_listen.map(|address| resolve("--metrics-listen", &address)).transpose()?,
            ..Config::new(data, resolve("--listen", self.listen.as_deref().unwrap_or(DEFAULT_ADDRESS))?)
        })
    }
}

fn resolve(flag: &str, address: &str) -> Result<SocketAddr> {
    let resolved = address.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    resolved.with_context(|| format!("{flag} {address} is not a HOST:PORT"))
}
