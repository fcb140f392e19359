//! Synthetic logs with the shapes and line lengths of real ones.

use fastrand::Rng;

const KUBELET: [&str; 10] = [
    "I kubelet_pods.go:1346] Generating status for \"web-@5_shop(@8-@4-@4-@4-@12)\"",
    "I helpers.go:817] eviction manager: observations: signal=memory.available, available: #Ki, capacity: 7863912Ki",
    "I prober.go:129] Readiness probe for \"api-@5_shop(@8-@4-@4-@4-@12):api\" succeeded",
    "I kubelet.go:1948] SyncLoop (housekeeping)",
    "I generic.go:191] GenericPLEG: Relisting",
    "I reconciler.go:209] \"Volume attached\" volume=\"config\" pod=\"shop/api-@5\" path=\"c:\\\\var\\\\lib\\\\kubelet\\\\pods\\\\@8\"",
    "I kuberuntime_manager.go:659] computePodActions got {KillPod:false CreateSandbox:false SandboxID:@64 Attempt:0}",
    "I httplog.go:90] GET /stats/summary: (#µs) 200 [metrics-server/v0.6.4 10.8.0.14:#]",
    "I status_manager.go:382] Ignoring same status for pod \"web-@5_shop\", status: {Phase:Running PodIP:10.8.1.7}",
    "W watcher.go:87] The watch of *v1.ConfigMap ended with a resource version that is too old: # (#)",
];

const LOGRUS: [&str; 4] = [
    "level=info msg=\"StartContainer for \\\"@64\\\" returns successfully\"",
    "level=debug msg=\"Probe output was ok\" probe=kubelet attempt=#",
    "level=info msg=\"ImageUpdate event &ImageUpdate{Name:registry.example.com/shop/api:#,Labels:map[string]string{}}\"",
    "level=debug msg=\"event published\" ns=k8s.io topic=/tasks/exit",
];

const SYSTEM: [&str; 3] = [
    "systemd[1]: run-containerd-runc-k8s.io-@64-runc.mount: Succeeded.",
    "kernel: cni0: port 3(veth@8) entered forwarding state",
    "sshd[#]: Accepted publickey for deploy from 10.8.0.9 port # ssh2",
];

/// `#` becomes a number, and `@n` so many hex digits.
fn fill(template: &str, random: &mut Rng) -> String {
    let (mut out, mut chars) = (String::new(), template.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '#' => out += &random.u32(100..60_000).to_string(),
            '@' => {
                let length: String =
                    std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)).collect();
                out.extend((0..length.parse().unwrap_or(8)).map(|_| random.digit(16)));
            }
            c => out.push(c),
        }
    }
    out
}

fn log(seed: u64, line: impl Fn(&str, &mut Rng) -> String) -> String {
    let mut random = Rng::with_seed(seed);
    let clock = |index: u32| {
        format!("{:02}:{:02}:{:02}", 6 + index / 18_000, index / 300 % 60, index / 5 % 60)
    };
    (0..25_000).map(|index| line(&clock(index), &mut random) + "\n").collect()
}

fn pick(templates: &[&str], random: &mut Rng) -> String {
    fill(templates[random.usize(..templates.len())], random)
}

fn klog_line(clock: &str, random: &mut Rng) -> String {
    let message = pick(&KUBELET, random);
    format!("{}0305 {clock}.{:06}    4120{}", &message[..1], random.u32(..1_000_000), &message[1..])
}

fn logrus_line(clock: &str, random: &mut Rng) -> String {
    format!(
        "time=\"2024-03-05T{clock}.{:09}Z\" {}",
        random.u32(..1_000_000_000),
        pick(&LOGRUS, random)
    )
}

pub fn kubelet() -> String {
    log(1, klog_line)
}

pub fn logrus() -> String {
    log(2, logrus_line)
}

pub fn journal() -> String {
    log(3, |clock, random| match random.u8(..3) {
        0 => format!("Mar 05 {clock} worker-1 kubelet[4120]: {}", klog_line(clock, random)),
        1 => format!("Mar 05 {clock} worker-1 containerd[812]: {}", logrus_line(clock, random)),
        _ => format!("Mar 05 {clock} worker-1 {}", pick(&SYSTEM, random)),
    })
}

/// A log in which every line is a hit of a built-in signature, about one of so many inodes.
pub fn failing_disk(inodes: u32) -> String {
    log(4, |clock, random| {
        let inode = 2 + random.u32(..inodes);
        format!(
            "Mar 05 {clock} worker-1 kernel: EXT4-fs error (device sdb): ext4_find_entry:1455: inode #{inode}: comm widgetd: reading directory lblock 0"
        )
    })
}
