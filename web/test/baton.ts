import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

/** Tests run in web/, after `make build`. */
const binary = resolve("../bin/baton");

/** Running is a Baton process, with all that it has printed. */
export class Running {
  output = "";
  private readonly child: ChildProcess;

  constructor(args: string[], readonly program = binary) {
    this.child = spawn(program, args);
    for (const stream of [this.child.stdout, this.child.stderr]) stream?.on("data", (chunk) => (this.output += String(chunk)));
    process.on("exit", () => this.child.kill());
  }

  get pid() {
    return this.child.pid;
  }

  /** printed waits for a pattern in the output, and returns its first group. */
  printed(pattern: RegExp): Promise<string> {
    return eventually(() => {
      const match = pattern.exec(this.output);
      if (!match) throw new Error(`baton has not printed ${String(pattern)}:\n${this.output}`);
      return match[1] ?? match[0];
    });
  }

  /** whileFrozen has the process hang, with its connections open. */
  async whileFrozen(meanwhile: () => Promise<void>) {
    this.child.kill("SIGSTOP");
    await meanwhile().finally(() => this.child.kill("SIGCONT"));
  }

  async stop() {
    if (this.child.kill()) await once(this.child, "exit");
  }
}

/** Baton is `baton up` on a project's folder, with fresh data and a free port. */
export class Baton {
  private readonly tokens = new Map<string, string>();

  private constructor(
    readonly url: string,
    private readonly data: string,
    public running: Running,
  ) {}

  static up(project: string, ...flags: string[]) {
    return Baton.upWith(binary, project, ...flags);
  }

  static async upWith(program: string, project: string, ...flags: string[]) {
    const data = await mkdtemp(join(tmpdir(), "baton-web-"));
    const running = new Running(["up", project, "--data", data, "--listen", "127.0.0.1:0", ...flags], program);
    return new Baton(await running.printed(/Baton is ready at (\S+)/), data, running);
  }

  /** upgrade stops another release, and starts this one on its data and address. */
  async upgrade() {
    await this.running.stop();
    this.running = new Running(["up", "--data", this.data, "--listen", new URL(this.url).host]);
    await this.running.printed(/Baton is ready/);
  }

  async token(name: string) {
    const token = this.tokens.get(name) ?? (await promisify(execFile)(this.running.program, ["token", name, "--data", this.data])).stdout.trim();
    this.tokens.set(name, token);
    return token;
  }

  /** post sends JSON to a route or an RPC, such as "/baton.v1.ActivityService/GetActivity", and returns the answer. */
  async post<Answer>(name: string, path: string, body: unknown): Promise<Answer> {
    const headers = { Authorization: `Bearer ${await this.token(name)}`, "Content-Type": "application/json" };
    const response = await fetch(this.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return (await response.json()) as Answer;
  }

  async stop() {
    await this.running.stop();
    await rm(this.data, { recursive: true });
  }
}

/** freePort is for a program that cannot choose its own. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** How long anything may take. It is generous, because a loaded machine must not fail a test. */
export const patience = 90_000;

/** eventually tries until nothing is thrown. */
export async function eventually<T>(attempt: () => T | Promise<T>, within = patience): Promise<T> {
  for (const deadline = Date.now() + within; ; await new Promise((resume) => setTimeout(resume, within / 1800))) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
