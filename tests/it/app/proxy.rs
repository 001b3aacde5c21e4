//! A way from a loopback port to a server's socket, which a test can cut or hold up.

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{TcpListener, TcpStream, UnixStream},
    sync::{oneshot, watch},
    time::timeout,
};

pub struct Proxy {
    pub address: SocketAddr,
    open: watch::Sender<bool>,
    trap: Arc<Mutex<Option<Trap>>>,
}

struct Trap {
    text: String,
    sprung: oneshot::Sender<Held>,
}

/// An answer that the server has given and the client has not got. Dropping it cuts its connection.
pub struct Held(oneshot::Sender<()>);

impl Held {
    pub fn release(self) {
        self.0.send(()).ok();
    }
}

async fn relay(
    mut client: TcpStream,
    socket: PathBuf,
    trap: &Mutex<Option<Trap>>,
) -> io::Result<()> {
    let mut server = UnixStream::connect(socket).await?;
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) =
        (client.split(), server.split());
    let answers = async {
        let mut bytes = Vec::with_capacity(64 * 1024);
        while from_server.read_buf(&mut bytes).await? > 0 {
            let sprung =
                trap.lock().take_if(|trap| String::from_utf8_lossy(&bytes).contains(&trap.text));
            let (held, released) = oneshot::channel();
            if sprung.is_some_and(|trap| trap.sprung.send(Held(held)).is_ok())
                && released.await.is_err()
            {
                break;
            }
            to_client.write_all(&bytes).await?;
            bytes.clear();
        }
        Ok(())
    };
    tokio::select! {
        ended = answers => ended,
        ended = copy(&mut from_client, &mut to_server) => ended.map(drop),
    }
}

impl Proxy {
    pub async fn to(socket: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, (open, state)) = (listener.local_addr().unwrap(), watch::channel(true));
        let proxy = Self { address, open, trap: Arc::default() };
        let trap = proxy.trap.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                client.set_nodelay(true).ok();
                let (socket, mut state, trap) = (socket.clone(), state.clone(), trap.clone());
                tokio::spawn(async move {
                    tokio::select! {
                        biased;
                        _ = state.wait_for(|open| !open) => {}
                        _ = relay(client, socket, &trap) => {}
                    }
                });
            }
        });
        proxy
    }

    /// From now on, watches for an answer that holds this text, and holds up the first.
    pub fn hold(&self, text: &str) -> impl Future<Output = Held> + use<> {
        let (sprung, held) = oneshot::channel();
        *self.trap.lock() = Some(Trap { text: text.into(), sprung });
        async {
            timeout(Duration::from_secs(60), held).await.expect("no such answer came").unwrap()
        }
    }

    /// Drops every connection, new ones too.
    pub fn cut(&self) {
        self.open.send_replace(false);
    }

    pub fn mend(&self) {
        self.open.send_replace(true);
    }
}
