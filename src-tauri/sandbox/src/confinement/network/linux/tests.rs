//! Runs real clients in a real namespace. Every name resolves to a listener on loopback that the test started.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::process::Stdio;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpListener;
use tokio::process::{Child, ChildStdout};
use tokio::sync::{Semaphore, watch};
use wicket_base::paths::canonical;
use wicket_base::web::Proxy;

use super::*;
use crate::confinement::network::{Decision, Destination, Event, Policy, Request};

/// Evaluates each line of its input, and prints the value or the name of the error.
const CLIENT: &str = r#"
import socket, sys
kept = []
def dial(host, port):
    kept.append(socket.create_connection((host, port)))
def echo():
    kept[-1].sendall(b"ping")
    return kept[-1].recv(4).decode()
def ping(host, port):
    dial(host, port)
    return echo()
for line in sys.stdin:
    try: print(eval(line), flush=True)
    except ConnectionError as error: print("refused", flush=True)
    except OSError as error: print(type(error).__name__, flush=True)
"#;

/// A person who gives the prepared answers, each once it is released.
struct Person {
    listed: Mutex<Vec<HostPattern>>,
    answers: Mutex<VecDeque<Decision>>,
    released: Semaphore,
    asked: watch::Sender<Vec<Request>>,
    events: watch::Sender<Vec<(String, Event)>>,
    looked_up: Mutex<Vec<String>>,
}

#[async_trait::async_trait]
impl Policy for Person {
    fn is_listed(&self, destination: &Destination) -> bool {
        self.listed.lock().iter().any(|pattern| pattern.matches(destination))
    }

    async fn ask(&self, request: &Request, _: bool) -> Decision {
        self.asked.send_modify(|asked| asked.push(request.clone()));
        self.released.acquire().await.unwrap().forget();
        self.answers.lock().pop_front().unwrap()
    }

    fn record(&self, destination: &Destination, event: Event) {
        self.events.send_modify(|events| events.push((destination.to_string(), event)));
    }

    fn proxy(&self, _: &Destination) -> Option<Proxy> {
        None
    }

    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        self.looked_up.lock().push(name.into());
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    }
}

struct Scene {
    person: Arc<Person>,
    filter: Arc<Filter>,
    network: Option<PrivateNetwork>,
    client: Child,
    output: Lines<BufReader<ChildStdout>>,
    /// The port of an echo server outside the namespace.
    port: u16,
}

impl Scene {
    /// `PORT` in an entry, and later in the client's code, stands for the echo server's port.
    async fn new(listed: &[&str]) -> Self {
        let port = echo_server().await;
        let listed = listed.iter().map(|entry| entry.replace("PORT", &port.to_string()).parse().unwrap()).collect();
        let person = Arc::new(Person {
            listed: Mutex::new(listed),
            answers: Mutex::default(),
            released: Semaphore::new(0),
            asked: watch::Sender::default(),
            events: watch::Sender::default(),
            looked_up: Mutex::default(),
        });
        let filter = Filter::new(person.clone());
        let network = PrivateNetwork::open(filter.clone(), Vec::new()).await.unwrap();
        let mut command = Command::new("bwrap");
        command.args(["--unshare-all", "--share-net", "--die-with-parent", "--ro-bind", "/", "/"]);
        // The system's resolver has a socket under /run, which a confined server does not see either.
        command.args(["--tmpfs", "/run"]);
        let files = tempfile::tempdir().unwrap();
        for (index, (path, text)) in RESOLVER_FILES.into_iter().enumerate() {
            let substitute = files.path().join(index.to_string());
            std::fs::write(&substitute, text).unwrap();
            command.arg("--ro-bind").arg(substitute).arg(canonical(path).unwrap());
        }
        command.args(["/usr/bin/python3", "-c", CLIENT]).stdin(Stdio::piped()).stdout(Stdio::piped());
        network.enter(command.kill_on_drop(true));
        let mut client = command.spawn().unwrap();
        let output = BufReader::new(client.stdout.take().unwrap()).lines();
        let mut scene = Self { person, filter, network: Some(network), client, output, port };
        assert_eq!(scene.run("'started'").await, "started");
        scene
    }

    async fn run(&mut self, code: &str) -> String {
        let line = format!("{}\n", code.replace("PORT", &self.port.to_string()));
        self.client.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
        self.output.next_line().await.unwrap().unwrap()
    }

    fn will_answer(&self, decision: Decision) {
        self.person.answers.lock().push_back(decision);
        self.person.released.add_permits(1);
    }

    fn asked(&self) -> Vec<String> {
        self.person.asked.borrow().iter().map(|request| request.destination.host.clone()).collect()
    }

    async fn until_recorded(&self, count: usize, event: Event) {
        let recorded = |events: &Vec<(String, Event)>| events.iter().filter(|(_, it)| *it == event).count();
        self.person.events.subscribe().wait_for(|events| recorded(events) == count).await.unwrap();
    }
}

async fn echo_server() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            tokio::spawn(async move {
                let (mut input, mut output) = stream.split();
                let _ = tokio::io::copy(&mut input, &mut output).await;
            });
        }
    });
    port
}

#[tokio::test]
async fn localhost_reaches_the_listed_port_and_no_other_and_is_counted() {
    let mut scene = Scene::new(&["localhost:PORT"]).await;
    assert_eq!(scene.run("ping('localhost', PORT)").await, "ping");
    let host = format!("localhost:{}", scene.port);
    let expected = [Event::Connected, Event::Sent(4), Event::Received(4)].map(|event| (host.clone(), event));
    assert_eq!(*scene.person.events.borrow(), expected);
    assert_eq!(scene.run("ping('127.0.0.1', PORT)").await, "ping");

    scene.will_answer(Decision::Block);
    assert_eq!(scene.run(&format!("ping('localhost', {})", echo_server().await)).await, "refused");
    assert_eq!(scene.asked(), ["localhost"]);
}

#[tokio::test]
async fn a_server_still_reaches_its_own_listeners() {
    let mut scene = Scene::new(&[]).await;
    for address in ["127.0.0.1", "0.0.0.0"] {
        let code = format!(
            "(own := socket.create_server(('{address}', 0)), dial('localhost', own.getsockname()[1]), \
              own.accept()[0].sendall(b'mine'), kept[-1].recv(4).decode())[-1]"
        );
        assert_eq!(scene.run(&code).await, "mine");
    }
    assert_eq!(scene.asked(), [""; 0]);
}

#[tokio::test]
async fn a_name_is_looked_up_only_once_it_is_allowed() {
    let mut scene = Scene::new(&["localhost:PORT"]).await;
    scene.will_answer(Decision::Block);
    assert_eq!(scene.run("ping('blocked.test', PORT)").await, "refused");
    assert_eq!(scene.run("ping('BLOCKED.test', PORT)").await, "refused");
    scene.will_answer(Decision::UntilStop);
    assert_eq!(scene.run("ping('granted.test', PORT)").await, "ping");
    assert_eq!(scene.asked(), ["blocked.test", "granted.test"]);
    assert_eq!(*scene.person.looked_up.lock(), ["granted.test"]);
}

#[tokio::test]
async fn an_allowed_name_that_leads_to_this_machine_asks_again() {
    let mut scene = Scene::new(&["*.public.test"]).await;
    scene.will_answer(Decision::Unanswered);
    assert_eq!(scene.run("ping('api.public.test', PORT)").await, "refused");
    scene.will_answer(Decision::UntilStop);
    assert_eq!(scene.run("ping('api.public.test', PORT)").await, "ping");
    let destination = Destination::at(Ipv4Addr::LOCALHOST, scene.port);
    let request = Request { destination, resolved_from: Some("api.public.test".into()) };
    assert_eq!(*scene.person.asked.borrow(), [request.clone(), request]);
}

#[tokio::test]
async fn many_connections_are_one_question_and_a_flood_of_hosts_is_bounded() {
    let mut scene = Scene::new(&["localhost:PORT"]).await;
    scene.run("[dial('one.test', PORT) for _ in range(30)]").await;
    scene.until_recorded(30, Event::Waiting).await;
    scene.will_answer(Decision::UntilStop);
    assert_eq!(scene.run("{(it.sendall(b'ping'), it.recv(4))[1] for it in kept}").await, "{b'ping'}");
    assert_eq!(scene.asked(), ["one.test"]);

    scene.run("[dial(f'n{number}.test', PORT) for number in range(100)]").await;
    scene.until_recorded(95, Event::Refused).await;
    scene.person.asked.subscribe().wait_for(|asked| asked.len() > 5).await.unwrap();
    assert_eq!(scene.asked().len(), 1 + 5);
    assert_eq!(scene.run("ping('one.test', PORT)").await, "ping");
}

#[tokio::test]
async fn bare_addresses_ipv6_and_udp_lead_nowhere() {
    let mut scene = Scene::new(&[]).await;
    let other = TcpListener::bind("127.0.0.2:0").await.unwrap().into_std().unwrap();
    let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    udp.set_nonblocking(true).unwrap();
    let udp_port = udp.local_addr().unwrap().port();
    scene.person.listed.lock().push(Destination::at(Ipv4Addr::LOCALHOST, udp_port).into());

    assert_eq!(scene.run(&format!("ping('127.0.0.2', {})", other.local_addr().unwrap().port())).await, "refused");
    assert_ne!(scene.run("ping('::1', PORT)").await, "ping");
    let send = format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'ping', ('localhost', {udp_port}))");
    assert_eq!(scene.run(&send).await, "4");
    assert_eq!(scene.run("[name for _, name in socket.if_nameindex()][0]").await, "lo");

    assert_eq!(other.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    assert_eq!(udp.recv(&mut [0; 4]).unwrap_err().kind(), io::ErrorKind::WouldBlock);
    assert_eq!(scene.asked(), [""; 0]);
}

#[tokio::test]
async fn taking_a_host_away_closes_its_connections() {
    let mut scene = Scene::new(&["localhost:PORT"]).await;
    assert_eq!(scene.run("ping('localhost', PORT)").await, "ping");
    let pattern = scene.person.listed.lock().remove(0);
    scene.filter.recheck();
    assert_eq!(scene.run("kept[-1].recv(1)").await, "refused");

    scene.will_answer(Decision::UntilStop);
    assert_eq!(scene.run("ping('localhost', PORT)").await, "ping");
    scene.filter.forget(&pattern);
    assert_eq!(scene.run("kept[-1].recv(1)").await, "refused");
}

#[tokio::test]
async fn listing_a_host_answers_its_question() {
    let mut scene = Scene::new(&[]).await;
    scene.run("dial('localhost', PORT)").await;
    scene.person.asked.subscribe().wait_for(|asked| !asked.is_empty()).await.unwrap();
    scene.person.listed.lock().push(Destination::at(Ipv4Addr::LOCALHOST, scene.port).into());
    scene.filter.recheck();
    assert_eq!(scene.run("echo()").await, "ping");
}

#[tokio::test]
async fn without_its_filter_a_server_has_no_network() {
    let mut scene = Scene::new(&["localhost:PORT"]).await;
    assert_eq!(scene.run("ping('localhost', PORT)").await, "ping");
    scene.network = None;
    assert_eq!(scene.run("kept[-1].recv(1)").await, "refused");
    assert_eq!(scene.run("ping('localhost', PORT)").await, "refused");
}
