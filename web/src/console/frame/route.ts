import { useEffect, useState } from "preact/hooks";

/** Route is what follows the # of the address, so that every screen has a link: #/instances?service=desk. */
export interface Route {
  page: string;
  query: URLSearchParams;
}

export function href(page: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `#/${page}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ""}`;
}

export function go(...to: Parameters<typeof href>) {
  location.hash = href(...to);
}

function current(): Route {
  const [, page = "", query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, query: new URLSearchParams(query) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => setRoute(current());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
