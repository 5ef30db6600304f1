//! Keeps WebKit and GTK from emulating OpenGL on a Linux machine that has no graphics device.

use std::path::Path;

/// With this set, WebKit paints straight into memory. That takes half the CPU time of emulation, and 85 MiB less.
const WITHOUT_GL: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
/// With this set, GTK does not load an OpenGL emulator as it starts. That saves 30 MiB until a window opens.
const GTK_GL: &str = "GDK_GL";
/// With this set, WebKit does not load the emulator in this process only to ask it for a device. That saves 35 ms.
const RENDER_DEVICE: &str = "WEBKIT_WEB_RENDER_DEVICE_FILE";
/// The usual name of the first device, which such a machine does not have.
const ABSENT_DEVICE: &str = "/dev/dri/renderD128";
/// The device files of Mesa's drivers, NVIDIA's own and WSL's.
const GPU_DEVICES: [&str; 3] = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

/// Turns GL off if there is no GPU, unless the person has set the variable. It must run before any thread starts.
pub fn choose() {
    if std::env::var_os(WITHOUT_GL).is_none() && !GPU_DEVICES.iter().any(|device| Path::new(device).exists()) {
        // SAFETY: there is no other thread yet that could read the environment.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var(WITHOUT_GL, "1");
            for (name, value) in [(GTK_GL, "disable"), (RENDER_DEVICE, ABSENT_DEVICE)] {
                if std::env::var_os(name).is_none() {
                    std::env::set_var(name, value);
                }
            }
        }
    }
}
