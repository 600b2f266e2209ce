import { type LatLngBounds, type Map as Leaflet, type Point as Pixel, Util } from "leaflet";
import type { Point } from "../../gen/baton/v1/activity_pb";

export interface Area {
  south: number;
  west: number;
  north: number;
  east: number;
}

export const world: Area = { south: -90, west: -180, north: 90, east: 180 };

const wrap = (lon: number) => Util.wrapNum(lon, [-180, 180], true);

/** areaOf turns what the map shows, whose longitudes run on past 180, into what Baton takes. */
export function areaOf(view: LatLngBounds): Area {
  const [south, north] = [Math.max(view.getSouth(), -90), Math.min(view.getNorth(), 90)];
  if (view.getEast() - view.getWest() >= 360) return { ...world, south, north };
  return { south, north, west: wrap(view.getWest()), east: wrap(view.getEast()) };
}

/** beside gives a longitude on the same turn of the world as another. */
export const beside = (lon: number, other: number) => other + wrap(lon - other);

export const pixelOf = (map: Leaflet, { lat, lon }: Point): Pixel => map.latLngToContainerPoint([lat, beside(lon, map.getCenter().lng)]);

export function metresPerPixel(map: Leaflet, lat: number): number {
  const equator = 40_075_017;
  return (equator * Math.cos((lat * Math.PI) / 180)) / (256 * 2 ** map.getZoom());
}

/** round gives the largest 1, 2 or 5 times a power of ten that is not above a number. */
export function round(n: number): number {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([5, 2].find((digit) => digit * power <= n) ?? 1);
}

/** gridOf gives about so many round degrees between two, with their names. */
export function gridOf(from: number, to: number, lines: number, [plus, minus]: string) {
  const step = round((to - from) / lines);
  if (!(step > 0)) return [];
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => {
    const at = (first + i) * step;
    return { at, name: `${Math.abs(wrap(at)).toFixed(digits)}° ${(wrap(at) < 0 ? minus : plus) ?? ""}` };
  });
}
