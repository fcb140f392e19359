//! Messages to parameters, and parameters to messages.

use super::super::{evtx, from_message, writer};
use super::*;

fn stored(provider: &str, id: u16, params: &[&str]) -> Event {
    let event = writer::Event::new(provider, id, 2, "2023-03-14T15:04:07Z", params);
    evtx::parse_chunk(&writer::write(&[event])[evtx::HEADER_LEN..]).events.remove(0)
}

fn told(text: &str) -> Option<(u32, String)> {
    let event = from_message(text)?;
    Some((event.id?, event.param("service").unwrap_or_default().to_owned()))
}

#[test]
fn finds_a_message_among_other_words() {
    for (text, id, service) in [
        ("The log says: The Themes service hung on starting.", 7022, "Themes"),
        (
            "The kubelet service terminated unexpectedly. It has done this 3 time(s).",
            7034,
            "kubelet",
        ),
        (
            "The hns service terminated unexpectedly.  It has done this 1 time(s).  The following corrective action will be taken in 0 milliseconds: Restart the service.",
            7031,
            "hns",
        ),
        (
            "A timeout was reached (30000 milli\nseconds) while waiting for the Docker\n  Engine service to connect.",
            7009,
            "Docker Engine",
        ),
        ("The docker service failed to start due to the follo...", 7000, "docker"),
        (
            "A timeout was reached (30000 milliseconds) while waiting for the Docker Engine servi…",
            7009,
            "Docker Engine",
        ),
        ("A timeout was reached (30000 milliseconds) while waiting for the Docker...", 7009, ""),
        (
            "Service kubelet ran for less than 1500 milliseconds.\nRestart will be delayed by 2000 milliseconds.",
            1034,
            "kubelet",
        ),
    ] {
        assert_eq!(told(text), Some((id, service.into())), "{text}");
    }
}

#[test]
fn prose_about_a_service_is_no_event() {
    for text in [
        "The docker service failed to start",
        "The docker service failed to start after the update.",
        "The kubelet service depends on the containerd service.",
        "The kubelet service depends on the containerd service",
        "The docker service terminated, and I wonder why...",
        "Fault bucket is a term in crash reports.",
    ] {
        assert_eq!(told(text), None, "{text}");
    }
}

#[test]
fn an_unknown_error_and_the_text_around_are_kept() {
    let text = format!("Seen: {FAILED} The flux is low.\nMore words.");
    let event = from_message(&text).unwrap();
    assert_eq!((event.param("error"), &event.message), (Some("The flux is low."), &text));
}

#[test]
fn a_cut_error_is_told_and_stays_cut() {
    let text = format!("{FAILED} The service did not respond to the start or con...");
    let event = from_message(&text).unwrap();
    assert_eq!((event.param("error"), &event.message), (Some("%%1053"), &text));
}

#[test]
fn a_translated_message_gives_its_service_and_error() {
    let (events, _) = export(
        "TimeCreated;Id;LevelDisplayName;Message
14.03.2023 15:04:07;7000;Fehler;Der Dienst \"Docker Engine\" wurde nicht gestartet: Der Dienst antwortete nicht rechtzeitig auf die Start- oder Steuerungsanforderung.
14.03.2023 15:04:07;7009;Erreur;Délai (30000 millisecondes) atteint pour le service rke2.
14.03.2023 15:04:07;7000;Fehler;Der Dienst \"Docker Desktop Service\" wurde nicht gestartet: %%2
",
    );
    let seen = |index: usize, name| (events[index].param("service"), events[index].param(name));
    assert_eq!(seen(0, "error"), (Some("Docker Engine"), Some("%%1053")));
    assert_eq!(seen(1, "timeout"), (Some("rke2"), Some("30000")));
    assert_eq!(seen(2, "error"), (None, None));
    assert!(
        events[0].message.starts_with("Der Dienst") && events[0].provider.as_deref() == Some(SCM)
    );
}

#[test]
fn a_crash_reads_the_same_from_values_and_text() {
    let values = ["dockerd.exe", "1.0", "0", "ntdll.dll", "10.0", "5f", "c0000005", "1a2b"];
    let event = stored("Application Error", 1000, &values);
    assert_eq!(
        (event.param("exception"), event.param("module")),
        (Some("0xc0000005"), Some("ntdll.dll"))
    );
    assert_eq!(from_message(&event.message).unwrap().params, event.params);
    assert_eq!(from_message(&event.message.replace('\n', " ")).unwrap().params, event.params);
    assert_eq!(paste(&event.message).0[0].params, event.params);
}

#[test]
fn binary_data_tells_a_translated_service_and_state() {
    let (events, _) = export(&format!(
        "<Event><System><Provider Name='{SCM}'/><EventID>7036</EventID></System><EventData>\
         <Data>Hostnetzwerkdienst</Data><Data>Ausgeführt</Data>\
         <Binary>68006E0073002F003400</Binary></EventData></Event>"
    ));
    assert_eq!(
        (events[0].param("service"), events[0].param("state")),
        (Some("hns"), Some("running"))
    );
}

#[test]
fn derives_the_utc_offset() {
    let zone = |zone| stored("EventLog", 6013, &["", "", "", "", "9", "60", zone]);
    assert_eq!(zone("480 Pacific Standard Time").param("utc_offset"), Some("-08:00"));
    assert_eq!(zone("-330 India Standard Time").param("utc_offset"), Some("+05:30"));
}

#[test]
fn lists_the_largest_consumers() {
    let process = |n| {
        format!(
            "<Process_{n}><Name>p{n}.exe</Name><ID>{n}</ID><CommitCharge>{n}00</CommitCharge></Process_{n}>"
        )
    };
    let table: String = (1..=4).map(process).collect();
    let (events, _) = export(&format!(
        "<Event><System><Provider Name='Microsoft-Windows-Resource-Exhaustion-Detector'/><EventID>2004</EventID></System><UserData><Info><ProcessInfo>{table}</ProcessInfo></Info></UserData></Event>"
    ));
    let list = "p1.exe (1) consumed 100 bytes, p2.exe (2) consumed 200 bytes, and p3.exe (3) consumed 300 bytes";
    assert_eq!(events[0].param("consumers"), Some(list));
    assert_eq!(from_message(&events[0].message).unwrap().param("consumers"), Some(list));
}

#[test]
fn docker_keeps_its_fields() {
    let message = "stop failed [error=pipe closed]";
    assert_eq!(stored("docker", 11, &["stop failed", "error=pipe closed"]).message, message);
    let (events, left) = paste(
        "The description for Event ID 11 from source docker cannot be found. Install it.\n\n\
         The following information was included with the event: \n\nstop failed\nerror=pipe closed\n\n\
         The message resource is present but the message was not found in the message table\n",
    );
    assert_eq!((events[0].message.as_str(), events[0].id, left.len()), (message, Some(11), 1));
}
