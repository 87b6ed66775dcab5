//! Where the database is, and how to reach it safely. No message made here shows any part of the password.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

/// A connection whose peer acknowledges nothing for this long is dead.
const TCP_PATIENCE: Duration = Duration::from_secs(10);
/// For each host of several.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        ensure!(
            url.starts_with("postgres://") || url.starts_with("postgresql://"),
            "the store must be a URL such as postgres://USER@HOST/DATABASE"
        );
        ensure!(url.matches('@').count() <= 1, "the store's URL has more than one @; write the others as %40");
        let (credentials, rest) = url.split_at(url.find('@').unwrap_or(0));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));

        // The driver knows only some of libpq's settings for TLS.
        let (mut mode, mut roots_file, mut others) = (None, None, Vec::new());
        for setting in query.split('&').filter(|setting| !setting.is_empty()) {
            match setting.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", path)) => roots_file = Some(percent_decode_str(path).decode_utf8()?),
                _ => others.push(setting),
            }
        }
        let url = format!("{credentials}{place}?{}", others.join("&"));
        let mut config: Config = url.parse().context("the store's URL cannot be read")?;

        let encrypts = match mode {
            None => roots_file.is_some() || !is_local(&config),
            Some("disable") => false,
            Some("require" | "verify-full") => true,
            Some(_) => bail!("sslmode must be verify-full, require (which verifies too) or disable"),
        };
        config.ssl_mode(if encrypts { SslMode::Require } else { SslMode::Disable });
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        config.application_name("rota").target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.connect_timeout(CONNECT_TIMEOUT).tcp_user_timeout(TCP_PATIENCE).keepalives_idle(TCP_PATIENCE);

        let roots = if encrypts { roots(roots_file.as_deref())? } else { RootCertStore::empty() };
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
        let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let tls = tls.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth();
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }
}

fn is_local(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn roots(file: Option<&str>) -> Result<RootCertStore> {
    let certificates = match file {
        None | Some("system") => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .with_context(|| format!("cannot read sslrootcert {file}"))?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    ensure!(!roots.is_empty(), "no certificate to trust the database by; name a PEM file of them in sslrootcert");
    Ok(roots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_database_goes_without_tls_by_default() {
        let local = |url: &str| is_local(&url.parse().unwrap());
        assert!(local("postgres://localhost/db") && local("postgres://[::1]/db") && local("postgres:///db?host=/run"));
        assert!(!local("postgres://db.example/db") && !local("postgres://localhost,db.example/db"));
        assert!(!local("postgres://localhost/db?hostaddr=192.0.2.1"));
    }

    #[test]
    fn a_bad_url_is_refused_without_showing_the_password() {
        for (url, cause) in [
            ("mysql://me:hunter2@localhost/db", "must be a URL"),
            ("postgres://me:a@b?hunter2=@localhost/db", "%40"),
            ("postgres://me:hunter2@localhost:port/db", "port"),
            ("postgres://me:hunter2@localhost/db?sslmode=prefer", "sslmode"),
            ("postgres://me:hunter2@localhost/db?sslrootcert=/no/such%20file", "/no/such file"),
        ] {
            let message = format!("{:#}", Address::parse(url).err().unwrap());
            assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        }
    }
}
