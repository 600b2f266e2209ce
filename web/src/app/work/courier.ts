import { Action, type ActResponse, WorklistService } from "../../gen/baton/v1/worklist_service_pb";
import { type Api, type Refusal, refusalOf } from "../../shared/api";
import { answer, refuse } from "./answers";
import type { Desk } from "./desk";
import { needsFiles, refuseFile, uploaded, uploadsOf } from "./draft";
import { type Command, endings, jobOf, waitingFor } from "./ledger";

/** What an expired token could not send goes out after the next sign-in. */
const mayPassLater = (refusal: Refusal) => refusal.temporary || refusal.code === "unauthenticated";

/** Courier takes one command or file to Baton, and its answer to the ledger. The page and the service worker each have one. */
export class Courier {
  constructor(
    private readonly desk: Pick<Desk, "ledger" | "change" | "storage">,
    private readonly api: Api,
    private readonly device: string,
    private readonly within: (milliseconds?: number) => AbortSignal,
    private readonly onAnswer?: (command: Command, answer: ActResponse) => Promise<void>,
  ) {}

  /** nextCommand gives the one that can go now. */
  nextCommand(activity: string): Command | undefined {
    const [command] = waitingFor(this.desk.ledger, activity);
    const job = jobOf(this.desk.ledger, activity);
    return command && job && needsFiles(job, command) && uploadsOf(job).length > 0 ? undefined : command;
  }

  nextFile(activity: string): string | undefined {
    const job = jobOf(this.desk.ledger, activity);
    return job && uploadsOf(job)[0];
  }

  /** request is a command as Baton gets it. */
  request(command: Command) {
    command.sealed = true;
    const ends = endings.includes(command.action);
    const withActivity = command.action === Action.CLAIM || command.action === Action.ACCEPT;
    return { ...command, withActivity, device: this.device, base: ends ? jobOf(this.desk.ledger, command.activity)?.base : command.base };
  }

  /** send reports whether the command was answered, one way or the other. */
  async send(command: Command): Promise<boolean> {
    let response;
    try {
      response = await this.api.rpc(WorklistService).act(this.request(command), { signal: this.within() });
    } catch (error) {
      const refusal = refusalOf(error);
      if (mayPassLater(refusal)) return false;
      // The service worker may have sent it so long ago that Baton has forgotten the work.
      response = (await this.desk.storage.answers().catch(() => undefined))?.[command.commandId];
      if (!response) this.desk.change((ledger) => refuse(ledger, command, refusal));
    }
    if (response) {
      await this.onAnswer?.(command, response);
      this.desk.change((ledger) => answer(ledger, command, response));
    }
    return true;
  }

  /** upload reports whether the file was answered, one way or the other. */
  async upload(activity: string, kept: string, unwanted?: AbortSignal): Promise<boolean> {
    const within = (milliseconds: number) => AbortSignal.any([this.within(milliseconds), ...(unwanted ? [unwanted] : [])]);
    const outcome = await this.desk.storage.files.upload(kept, within).catch(refusalOf);
    if (typeof outcome !== "string" && mayPassLater(outcome)) return false;
    const job = jobOf(this.desk.ledger, activity);
    if (job) this.desk.change((ledger) => (typeof outcome === "string" ? uploaded(ledger, job, kept, outcome) : refuseFile(ledger, job, kept, outcome.message)));
    return true;
  }

  /** sendAll tries once to send all that waits. Without `files`, it stops short of uploads. */
  async sendAll(files: boolean) {
    const { outbox, jobs } = this.desk.ledger;
    await Promise.all([...new Set([...outbox.map(({ activity }) => activity), ...jobs.map((job) => job.activity.id)])].map(async (activity) => {
      for (let answered = true; answered; ) {
        const [command, file] = [this.nextCommand(activity), files && this.nextFile(activity)];
        answered = command ? await this.send(command) : file ? await this.upload(activity, file) : false;
      }
    }));
  }
}
