//! A way from a loopback port to a server's socket, which a test can cut.

use std::{net::SocketAddr, path::PathBuf};

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, UnixStream},
    sync::watch,
};

pub struct Proxy {
    pub address: SocketAddr,
    open: watch::Sender<bool>,
}

impl Proxy {
    pub async fn to(socket: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, (open, state)) = (listener.local_addr().unwrap(), watch::channel(true));
        tokio::spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                client.set_nodelay(true).unwrap();
                let (socket, mut state) = (socket.clone(), state.clone());
                tokio::spawn(async move {
                    let relay = async {
                        copy_bidirectional(&mut client, &mut UnixStream::connect(socket).await?)
                            .await
                    };
                    tokio::select! {
                        biased;
                        _ = state.wait_for(|open| !open) => {}
                        _ = relay => {}
                    }
                });
            }
        });
        Self { address, open }
    }

    /// Drops every connection, new ones too.
    pub fn cut(&self) {
        self.open.send_replace(false);
    }

    pub fn mend(&self) {
        self.open.send_replace(true);
    }
}
