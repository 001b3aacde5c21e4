//! TLS to Postgres. The driver itself supports neither certificate files nor the `verify-…` modes.

use std::{fmt::Display, path::Path, sync::Arc};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{
        CertificateDer, PrivateKeyDer, ServerName, SubjectPublicKeyInfoDer, UnixTime,
        pem::PemObject,
    },
    server::ParsedCertificate,
    version::TLS13,
};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::{
    Certificate, Version,
    der::{Decode, Encode},
    ext::pkix::SubjectAltName,
};

use super::{Error, Result, address::Options};

const SYSTEM: &str = "system";

/// Builds the connector from the TLS options and removes them, leaving an `sslmode` that the driver knows.
pub fn configure(options: &mut Options, home: Option<String>) -> Result<MakeRustlsConnect> {
    let mut file = |option: &str, usual: &str| {
        let usual = home.as_ref().map(|home| format!("{home}/.postgresql/{usual}"));
        options.remove(option).or(usual.filter(|path| Path::new(path).exists()))
    };
    let (root, certificate, key) = (
        file("sslrootcert", "root.crt"),
        file("sslcert", "postgresql.crt"),
        file("sslkey", "postgresql.key"),
    );
    let trusts_system = root.as_deref() == Some(SYSTEM);
    let mode = options.remove("sslmode");
    let mode = mode.as_deref().unwrap_or(if trusts_system { "verify-full" } else { "prefer" });
    let is_direct = options.get("sslnegotiation").is_some_and(|how| how == "direct");
    let refuse = |cause: &str| Err(Error::Url(cause.into()));
    let drivers_mode = match mode {
        "verify-full" => "require",
        // Anyone can get a certificate from one of the system's authorities.
        _ if trusts_system => return refuse("sslrootcert=system needs sslmode=verify-full"),
        "verify-ca" if root.is_none() => return refuse("sslmode=verify-ca needs sslrootcert"),
        "require" | "verify-ca" => "require",
        _ if is_direct => return refuse("sslnegotiation=direct needs at least sslmode=require"),
        "allow" | "prefer" => "prefer",
        "disable" => "disable",
        other => return refuse(&format!("{other:?} is no sslmode")),
    };
    options.insert("sslmode".into(), drivers_mode.into());
    let versions = match options.remove("ssl_min_protocol_version").as_deref() {
        Some("TLSv1.3") => &[&TLS13][..],
        None | Some("TLSv1" | "TLSv1.1" | "TLSv1.2") => rustls::DEFAULT_VERSIONS,
        Some(other) => return refuse(&format!("{other:?} is no ssl_min_protocol_version")),
    };

    #[expect(deprecated, reason = "ring builds with a C compiler alone")]
    let provider = Arc::new(crypto::ring::default_provider());
    let checks_name = mode == "verify-full";
    let root = root.or(checks_name.then(|| SYSTEM.into()));
    let verifier = Verifier {
        roots: root.as_deref().map(roots).transpose()?,
        checks_name,
        algorithms: provider.signature_verification_algorithms,
    };
    let tls = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)
        .expect("ring supports both protocol versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut tls = match certificate {
        None => tls.with_no_client_auth(),
        Some(file) => {
            let chain = certificates("sslcert", &file)?;
            let Some(key_file) = key else { return refuse("sslcert needs sslkey") };
            let key =
                PrivateKeyDer::from_pem_file(&key_file).map_err(in_file("sslkey", &key_file))?;
            tls.with_client_auth_cert(chain, key).map_err(in_file("sslcert", &file))?
        }
    };
    // A direct handshake has to name the protocol.
    tls.alpn_protocols.extend(is_direct.then(|| b"postgresql".to_vec()));
    Ok(MakeRustlsConnect::new(tls))
}

fn in_file<E: Display>(option: &str, file: &str) -> impl FnOnce(E) -> Error {
    move |error| Error::Url(format!("{option} {file}: {error}"))
}

fn certificates(option: &str, file: &str) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(in_file(option, file))
}

fn roots(file: &str) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match file {
        SYSTEM => rustls_native_certs::load_native_certs().certs,
        _ => certificates("sslrootcert", file)?,
    });
    Ok(roots)
}

/// Returns the key of an X.509 version 1 certificate, which rustls cannot read. OpenSSL makes one
/// whenever no extension is asked for.
fn key_of_version_1(certificate: &CertificateDer) -> Option<SubjectPublicKeyInfoDer<'static>> {
    let fields = Certificate::from_der(certificate).ok()?.tbs_certificate;
    let key = fields.subject_public_key_info.to_der().ok()?;
    (fields.version == Version::V1).then(|| key.into())
}

/// Gives the cure for the certificates that libpq accepts and rustls does not.
fn explain(certificate: &CertificateDer, error: rustls::Error) -> rustls::Error {
    let Ok(Certificate { tbs_certificate: fields, .. }) = Certificate::from_der(certificate) else {
        return error;
    };
    let rustls::Error::InvalidCertificate(fault) = &error else { return error };
    let cause = match fault {
        CertificateError::Other(_)
            if fields.issuer == fields.subject && fields.version != Version::V1 =>
        {
            "the server's certificate is a self-signed root, which Endcap cannot check. Give the server one that is signed by \
             that root, or use sslmode=require with no sslrootcert, which encrypts but does not check"
        }
        CertificateError::Other(_)
        | CertificateError::NotValidForName
        | CertificateError::NotValidForNameContext { .. }
            if matches!(fields.get::<SubjectAltName>(), Ok(None)) =>
        {
            "the server's certificate has its name only as a common name (CN), which Endcap does not read. Issue it again with a \
             subject alternative name (subjectAltName)"
        }
        _ => return error,
    };
    rustls::Error::General(cause.into())
}

#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type TlsResult<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> TlsResult<ServerCertVerified> {
        if let Some(roots) = &self.roots {
            let explain = |error| explain(certificate, error);
            let parsed = ParsedCertificate::try_from(certificate).map_err(explain)?;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                roots,
                intermediates,
                now,
                self.algorithms.all,
            )
            .map_err(explain)?;
            if self.checks_name {
                verify_server_name(&parsed, name).map_err(explain)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        match key_of_version_1(certificate) {
            // The checks for TLS 1.2 and 1.3 differ only in that 1.3 allows fewer schemes.
            Some(_) => self.verify_tls13_signature(message, certificate, signature),
            None => {
                crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
            }
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        let algorithms = &self.algorithms;
        match key_of_version_1(certificate) {
            Some(key) => {
                crypto::verify_tls13_signature_with_raw_key(message, &key, signature, algorithms)
            }
            None => crypto::verify_tls13_signature(message, certificate, signature, algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
