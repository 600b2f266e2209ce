import { randomID } from "../work/ledger";

declare global {
  interface Navigator {
    getBattery?: () => Promise<{ level: number }>;
    connection?: { type?: string };
  }
}

/** The name under which this browser claims work and sends heartbeats. */
export const device = localStorage.getItem("baton.device") ?? `web-${randomID().slice(0, 8)}`;
localStorage.setItem("baton.device", device);

const touched = matchMedia("(pointer: coarse)").matches;
export const formFactor = !touched ? "desktop" : Math.min(screen.width, screen.height) < 600 ? "phone" : "tablet";

const networks: Record<string, string> = { wifi: "wifi", cellular: "cellular", ethernet: "wired" };

export interface Position {
  lat: number;
  lon: number;
}

/** Sensors reads whatever the browser offers. A heartbeat with none of it still shows life. */
export class Sensors {
  position?: Position;
  private watch?: number;

  /** follow starts or stops reading the position. Starting makes the browser ask, the first time. */
  follow(on: boolean, onFirstFix: () => void, onDenied: () => void) {
    if (this.watch !== undefined) navigator.geolocation.clearWatch(this.watch);
    this.position = this.watch = undefined;
    if (!on) return;
    this.watch = navigator.geolocation.watchPosition(
      ({ coords }) => {
        const first = !this.position;
        this.position = { lat: coords.latitude, lon: coords.longitude };
        if (first) onFirstFix();
      },
      (error) => {
        // An old fix would be sent as a new one.
        this.position = undefined;
        if (error.code === error.PERMISSION_DENIED) onDenied();
      },
      { maximumAge: 30_000 },
    );
  }

  /** It gives no boot id: a page cannot tell a phone that died from a tab that was closed. */
  async read() {
    const battery = await navigator.getBattery?.().catch(() => undefined);
    const network = networks[navigator.connection?.type ?? ""];
    return { device, formFactor, network, battery: battery && Math.round(battery.level * 100), ...this.position };
  }
}

/** distance is in metres, along the ground. */
export function distance(a: Position, b: Position): number {
  const radians = Math.PI / 180;
  const haversine = (degrees: number) => Math.sin((degrees * radians) / 2) ** 2;
  const h = haversine(b.lat - a.lat) + Math.cos(a.lat * radians) * Math.cos(b.lat * radians) * haversine(b.lon - a.lon);
  return 2 * 6_371_000 * Math.asin(Math.min(1, Math.sqrt(h)));
}
