//! `DATABASE_URL` and the `PG…` variables, with the meanings that libpq gives them. A setting that
//! cannot be honoured is refused by its name, so a connection is never weaker than was asked.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Error, Result, tls};

/// Each environment variable supplies its option if the URL leaves that option out.
const VARIABLES: [(&str, &str); 8] = [
    ("PGHOST", "host"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGOPTIONS", "options"),
    ("PGAPPNAME", "application_name"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
];
/// These variables are ignored for a Unix socket, such as the private server's.
const NETWORK_VARIABLES: [(&str, &str); 15] = [
    ("PGHOSTADDR", "hostaddr"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLCERTMODE", "sslcertmode"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGSERVICE", "service"),
];
/// These options are not passed to the driver. Only the values that match what Endcap does anyway are accepted.
const IMPLIED: [(&str, &[&str]); 4] = [
    ("target_session_attrs", &["any", "read-write", "primary"]),
    ("gssencmode", &["disable", "prefer"]),
    ("client_encoding", &["utf8", "utf-8", "auto"]),
    ("sslsni", &["1"]),
];

pub(super) type Options = BTreeMap<String, String>;

pub(super) struct Address {
    /// There is one configuration for each host in the URL.
    pub servers: Vec<Config>,
    pub tls: MakeRustlsConnect,
}

impl Address {
    pub fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut options = parse_url(url)?;
        let fill = |options: &mut Options, (name, option): (&str, &str)| {
            if let Some(value) = variable(name).filter(|value| !value.is_empty()) {
                options.entry(option.into()).or_insert(value);
            }
        };
        VARIABLES.into_iter().for_each(|pair| fill(&mut options, pair));
        let hosts = options.remove("host").unwrap_or_default();
        let is_local = hosts.split(',').all(|host| host.starts_with('/'));
        match is_local {
            true => options.retain(|name, _| !name.starts_with("ssl")),
            false => NETWORK_VARIABLES.into_iter().for_each(|pair| fill(&mut options, pair)),
        }
        if !is_local
            && !options.contains_key("password")
            && variable("PGPASSFILE").is_some_and(|it| !it.is_empty())
        {
            let cause = "PGPASSFILE is set, but Endcap reads no password file; put the password in PGPASSWORD or in the URL";
            return Err(Error::Url(cause.into()));
        }
        for (name, values) in IMPLIED {
            if let Some(value) = options.remove(name)
                && !values.contains(&value.to_lowercase().as_str())
            {
                let values = values.join(", ");
                return Err(Error::Url(format!("{name} cannot be {value}, only one of {values}")));
            }
        }
        options.entry("application_name".into()).or_insert("endcap".into());
        let tls = tls::configure(&mut options, variable("HOME").filter(|_| !is_local))?;

        let [ports, addresses] = ["port", "hostaddr"].map(|name| options.remove(name));
        let server = |(n, host): (usize, &str)| {
            let own = |list: &Option<String>| {
                let list = list.as_deref().unwrap_or_default();
                list.split(',').nth(if list.contains(',') { n } else { 0 }).map(String::from)
            };
            let own =
                [("host", Some(host.into())), ("port", own(&ports)), ("hostaddr", own(&addresses))];
            let own = own.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)));
            config(options.iter().map(|(name, value)| (name.as_str(), value)).chain(own))
        };
        Ok(Self { servers: hosts.split(',').enumerate().map(server).collect::<Result<_>>()?, tls })
    }
}

/// Splits a URL into libpq's options. The driver's parser keeps all hosts in one `Config`, so they
/// could not be tried concurrently.
fn parse_url(url: &str) -> Result<Options> {
    let rest = url.strip_prefix("postgresql://").or(url.strip_prefix("postgres://"));
    let malformed =
        || Error::Url("it must look like postgresql://USER:PASSWORD@HOST/DATABASE".into());
    let rest = rest.ok_or_else(malformed)?;
    let has_credentials =
        |(before, _): &(&str, &str)| !before.contains('?') || !before.contains('=');
    let (credentials, rest) = rest.split_once('@').filter(has_credentials).unwrap_or(("", rest));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers
        .split(',')
        .map(|server| {
            let split = server.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
            let (host, port) = split.unwrap_or((server, ""));
            (host.trim_matches(['[', ']']), port)
        })
        .unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    let pairs: Option<Vec<_>> = pairs.map(|pair| pair.split_once('=')).collect();
    let given = parts.into_iter().chain(pairs.ok_or_else(malformed)?);
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let given = given.filter(|(_, value)| !value.is_empty());
    Ok(given.map(|(name, value)| (name.into(), decoded(value))).collect())
}

fn config<'a>(options: impl Iterator<Item = (&'a str, &'a String)>) -> Result<Config> {
    let pairs = options.filter(|(_, value)| !value.is_empty()).map(|(name, value)| {
        format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"))
    });
    pairs.collect::<String>().parse().map_err(|error| {
        let cause = super::describe(&error);
        let variable =
            NETWORK_VARIABLES.iter().find(|(_, name)| cause.ends_with(&format!("`{name}`")));
        let variable = variable.map(|(variable, _)| format!(", here or in {variable}"));
        Error::Url(cause + &variable.unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::{Host, SslMode};

    use super::*;

    fn address(url: &str, variables: &[(&str, &str)]) -> Result<Vec<Config>> {
        let find = |name: &str| variables.iter().find(|one| one.0 == name).map(|one| one.1.into());
        Address::new(url, find).map(|address| address.servers)
    }

    #[test]
    fn each_host_has_its_port_and_all_the_rest() {
        let url = r"postgres://u:p%40'\@a:1,[::1],b:3/shop?target_session_attrs=primary";
        let servers = address(url, &[]).unwrap();
        let hosts = ["a", "::1", "b"].map(|name| [Host::Tcp(name.into())]);
        assert!(servers.iter().map(Config::get_hosts).eq(&hosts));
        assert!(servers.iter().map(Config::get_ports).eq([&[1][..], &[], &[3]]));
        assert_eq!(servers[2].get_password(), Some(&br"p@'\"[..]));
        assert_eq!(servers[2].get_dbname(), Some("shop"));
    }

    #[test]
    fn variables_fill_in_what_the_url_leaves_out_but_ask_no_tls_of_a_socket() {
        let variables = [("PGPASSWORD", "secret"), ("PGUSER", "other"), ("PGSSLMODE", "require")];
        let server = &address("postgresql://u@db/shop", &variables).unwrap()[0];
        assert_eq!((server.get_user(), server.get_password()), (Some("u"), Some(&b"secret"[..])));
        assert_eq!(server.get_ssl_mode(), SslMode::Require);
        let server = &address("postgresql://u@%2Frun/shop", &variables).unwrap()[0];
        assert_eq!(server.get_ssl_mode(), SslMode::Prefer);
    }

    #[test]
    fn what_cannot_be_honoured_is_refused_by_name() {
        for (query, variable, name) in [
            ("sslmode=verify-ca", ("", ""), "sslrootcert"),
            ("sslmode=require&sslrootcert=system", ("", ""), "verify-full"),
            ("sslmode=strict", ("", ""), "sslmode"),
            ("sslcert=/no/such.pem", ("", ""), "sslcert"),
            ("sslnegotiation=direct", ("", ""), "sslnegotiation"),
            ("target_session_attrs=standby", ("", ""), "target_session_attrs"),
            ("require_auth=scram-sha-256", ("", ""), "require_auth"),
            ("", ("PGSSLCRL", "revoked.crl"), "PGSSLCRL"),
            ("", ("PGGSSENCMODE", "require"), "gssencmode"),
        ] {
            let url = format!("postgresql://u:hush@db/shop?{query}");
            let message = address(&url, &[variable]).unwrap_err().to_string();
            assert!(message.contains(name) && !message.contains("hush"), "{message}");
        }
        let file = [("PGPASSFILE", "/etc/pgpass")];
        assert!(
            address("postgresql://u@db/shop", &file)
                .unwrap_err()
                .to_string()
                .contains("PGPASSWORD")
        );
        assert!(address("postgresql://u:hush@db/shop", &file).is_ok());
    }
}
