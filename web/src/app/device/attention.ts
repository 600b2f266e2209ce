import { useEffect } from "preact/hooks";

let audio: AudioContext | undefined;

// A browser lets a page make sound only from a context that was made during a touch.
addEventListener("click", () => (audio ??= new AudioContext()), { once: true });

function chime(context: AudioContext) {
  void context.resume();
  for (const [i, frequency] of [880, 1175, 880, 1175].entries()) {
    const at = context.currentTime + i * 0.18;
    const [tone, volume] = [new OscillatorNode(context, { frequency }), new GainNode(context)];
    volume.gain.setValueAtTime(0.3, at).exponentialRampToValueAtTime(0.001, at + 0.3);
    tone.connect(volume).connect(context.destination);
    tone.start(at);
    tone.stop(at + 0.3);
  }
}

export const canNotify = "Notification" in window && "serviceWorker" in navigator;

/** alertUser rings and buzzes. If the app is out of sight, it also shows a notification. */
export function alertUser(title: string, body: string) {
  if (audio) chime(audio);
  if ("vibrate" in navigator) navigator.vibrate([250, 120, 250]);
  if (document.hidden && canNotify && Notification.permission === "granted") {
    void navigator.serviceWorker.ready.then((worker) => worker.showNotification(title, { body, icon: "icon-192.png" }));
  }
}

export const canStayAwake = "wakeLock" in navigator;

/** useAwake keeps the screen on. The browser lets go when the page is hidden, so it is asked again on return. */
export function useAwake(wanted: boolean) {
  useEffect(() => {
    if (!wanted || !canStayAwake) return;
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    const take = () => {
      if (!document.hidden) lock = navigator.wakeLock.request().catch(() => undefined);
    };
    take();
    document.addEventListener("visibilitychange", take);
    return () => {
      document.removeEventListener("visibilitychange", take);
      void lock?.then((held) => held?.release());
    };
  }, [wanted]);
}
