//! The gRPC connection to one running provider.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use prost::Message;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;

use super::life::Life;
use super::pool::Host;
use super::process::Process;
use super::{Fault, PATIENCE, Protocol};
use crate::providers::installed::Binary;
use crate::schema::ResourceKind;

/// The schema of aws is over gRPC's default of 4 MB.
const MESSAGE_BYTES: usize = 256 << 20;

/// Every call that tfshape makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Schema,
    ValidateProvider,
    Validate(ResourceKind),
    UpgradeState,
    MoveState,
}

impl Method {
    fn path(self, protocol: Protocol) -> &'static str {
        use ResourceKind::{Action, Data, Ephemeral, List, Managed};
        let (v5, v6) = match self {
            Self::Schema => ("/tfplugin5.Provider/GetSchema", "/tfplugin6.Provider/GetProviderSchema"),
            Self::ValidateProvider => {
                ("/tfplugin5.Provider/PrepareProviderConfig", "/tfplugin6.Provider/ValidateProviderConfig")
            }
            Self::Validate(Managed) => {
                ("/tfplugin5.Provider/ValidateResourceTypeConfig", "/tfplugin6.Provider/ValidateResourceConfig")
            }
            Self::Validate(Data) => {
                ("/tfplugin5.Provider/ValidateDataSourceConfig", "/tfplugin6.Provider/ValidateDataResourceConfig")
            }
            Self::Validate(Ephemeral) => (
                "/tfplugin5.Provider/ValidateEphemeralResourceConfig",
                "/tfplugin6.Provider/ValidateEphemeralResourceConfig",
            ),
            Self::Validate(Action) => {
                ("/tfplugin5.Provider/ValidateActionConfig", "/tfplugin6.Provider/ValidateActionConfig")
            }
            Self::Validate(List) => {
                ("/tfplugin5.Provider/ValidateListResourceConfig", "/tfplugin6.Provider/ValidateListResourceConfig")
            }
            Self::UpgradeState => {
                ("/tfplugin5.Provider/UpgradeResourceState", "/tfplugin6.Provider/UpgradeResourceState")
            }
            Self::MoveState => ("/tfplugin5.Provider/MoveResourceState", "/tfplugin6.Provider/MoveResourceState"),
        };
        if protocol == Protocol::V5 { v5 } else { v6 }
    }
}

#[derive(Debug)]
pub struct Connection {
    pub protocol: Protocol,
    channel: Channel,
    life: Arc<Life>,
}

impl Connection {
    /// Starts a binary's program in the folder of its root, as Terraform does.
    pub async fn open(program: &Path, binary: &Binary, host: Host) -> Result<Self, Fault> {
        let life = Life::new(&binary.address);
        let _starting = life.turns.acquire().await;
        let seat = host.roster.admit(&life).await;
        let (process, handshake) =
            Process::start(program, &binary.root, &life.noise).map_err(|error| Fault::NotStarted(error.to_string()))?;
        tokio::spawn(seat.own(process, host.closing));
        let connect = async {
            let line = handshake.await.map_err(|_| Fault::Nonsense("it closed its output".to_owned()))?;
            let (protocol, address) = read_handshake(&line).map_err(Fault::Nonsense)?;
            let unreachable = |_| Fault::Nonsense(format!("nothing listens at {address}"));
            let endpoint = Endpoint::from_shared(address.clone()).map_err(unreachable)?;
            Ok((protocol, endpoint.connect().await.map_err(unreachable)?))
        };
        let (protocol, channel) = life.within(*PATIENCE, connect).await?;
        tokio::spawn(drain_redirected_output(channel.clone(), life.clone()));
        life.note_use();
        Ok(Self { protocol, channel, life: life.clone() })
    }

    /// Why the process has ended, if it has.
    pub fn end(&self) -> Option<Fault> {
        self.life.cause_of_end()
    }

    pub fn close(&self, why: Fault) -> Fault {
        self.life.end(why)
    }

    pub async fn call<Q, R>(&self, method: Method, request: Q) -> Result<R, Fault>
    where
        Q: Message + 'static,
        R: Message + Default + 'static,
    {
        let _turn = self.life.turns.acquire().await;
        let call = async {
            let path = PathAndQuery::from_static(method.path(self.protocol));
            let reply =
                async { client(&self.channel).await?.unary(Request::new(request), path, ProstCodec::default()).await };
            match reply.await {
                Ok(response) => Ok(response.into_inner()),
                // A provider that has no such validator has no objection, and one that cannot move gives no state.
                Err(status)
                    if status.code() == Code::Unimplemented
                        && matches!(method, Method::Validate(_) | Method::MoveState) =>
                {
                    Ok(R::default())
                }
                Err(status) => Err(Fault::Nonsense(format!("{:?}: {}", status.code(), status.message()))),
            }
        };
        let response = self.life.within(*PATIENCE * if method == Method::Schema { 2 } else { 1 }, call).await?;
        self.life.noise.reset();
        self.life.note_use();
        Ok(response)
    }
}

async fn client(channel: &Channel) -> Result<Grpc<Channel>, Status> {
    let mut client = Grpc::new(channel.clone()).max_decoding_message_size(MESSAGE_BYTES);
    client.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    Ok(client)
}

/// Once it serves, go-plugin sends what a provider prints to this stream, and blocks it if nobody reads that.
async fn drain_redirected_output(channel: Channel, life: Arc<Life>) {
    let drain = async {
        let path = PathAndQuery::from_static("/plugin.GRPCStdio/StreamStdio");
        let codec = ProstCodec::<(), super::messages::Output>::default();
        let mut stream = client(&channel).await?.server_streaming(Request::new(()), path, codec).await?.into_inner();
        while let Some(output) = stream.message().await? {
            if let Err(fault) = life.noise.add(output.data.len()) {
                life.end(fault);
            }
        }
        Ok::<(), Status>(())
    };
    tokio::select! {
        _ = drain => {}
        _ = life.ended() => {}
    }
}

/// Reads `1|VERSION|NETWORK|ADDRESS|grpc|` into the protocol and a URI on this machine. The error is a phrase.
fn read_handshake(line: &str) -> Result<(Protocol, String), String> {
    let line = line.trim();
    let ["1", version, network, address, "grpc", ..] = line.split('|').collect::<Vec<_>>()[..] else {
        return Err(format!("{line:?} is not a plugin's handshake"));
    };
    let protocol = match version {
        "5" => Protocol::V5,
        "6" => Protocol::V6,
        _ => return Err(format!("it speaks version {version} of the plugin protocol, and not 5 or 6")),
    };
    match (network, address.parse::<SocketAddr>()) {
        ("unix", _) => Ok((protocol, format!("unix://{address}"))),
        ("tcp", Ok(socket)) if socket.ip().is_loopback() => Ok((protocol, format!("http://{socket}"))),
        _ => Err(format!("{address} is not an address on this machine")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handshake_gives_the_protocol_and_a_local_address() {
        assert_eq!(read_handshake("1|5|unix|/a b/plugin1|grpc|\n"), Ok((Protocol::V5, "unix:///a b/plugin1".into())));
        assert_eq!(
            read_handshake("1|6|tcp|127.0.0.1:10000|grpc\r\n"),
            Ok((Protocol::V6, "http://127.0.0.1:10000".into()))
        );
        for line in ["", "hello", "1|4|unix|/a|grpc|", "1|5|unix|/a|netrpc|", "1|5|tcp|192.0.2.1:80|grpc|"] {
            assert!(read_handshake(line).is_err(), "{line}");
        }
    }
}
