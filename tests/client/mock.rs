//! A loopback HTTP server that gives scripted answers and keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

const RECEIPT: &str = r#"{"run":"7","lane":"default","passed_over":[],"reports":[{"name":"junit.xml","kind":"junit",
    "duplicate":false,"truncated":false,"warnings":[],"cases":1,"seconds":0.5,"findings":0,
    "counts":{"passed":1,"failed":0,"errored":0,"skipped":0,"xfailed":0}}]}"#;

pub struct Mock {
    pub url: String,
    requests: Receiver<Request>,
}

pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Vec<u8>,
    pub arrived: Instant,
}

impl Mock {
    /// Each answer is a status line, perhaps with headers after it. A 201 carries a receipt. Once they are used up, and
    /// for an empty one, the connection is closed without a word.
    pub fn answering(answers: &[&'static str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (mut answers, (sender, requests)) = (Vec::from(answers).into_iter(), mpsc::channel());
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                if sender.send(read(&mut stream)).is_err() {
                    return;
                }
                if let Some(answer) = answers.next().filter(|answer| !answer.is_empty()) {
                    let body = if answer.starts_with("201") { RECEIPT } else { "" };
                    let head = format!("HTTP/1.1 {answer}\r\nConnection: close\r\nContent-Length: {}", body.len());
                    write!(stream.get_mut(), "{head}\r\n\r\n{body}").unwrap();
                }
            }
        });
        Self { url, requests }
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

fn read(stream: &mut impl BufRead) -> Request {
    let lines: Vec<_> = stream.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let (head, mut body) = (lines.join("\n").to_lowercase(), Vec::new());
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.take(length.unwrap_or(0)).read_to_end(&mut body).unwrap();
    Request { head, body, arrived: Instant::now() }
}
