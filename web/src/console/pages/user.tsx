import type { Presence } from "../../gen/baton/v1/presence_service_pb";
import { Button } from "../../shared/components";
import { useDesk } from "../frame/desk";
import { useLoad } from "../frame/load";
import { href } from "../frame/route";
import type { Params } from "../frame/screens";
import { Ask } from "../parts/confirm";
import { DutyButton, dutyOf, Hours, Skills } from "../parts/duty";
import { lastBytes } from "../parts/erase";
import { Await, Heading, Section, Terms } from "../parts/layout";
import { battery, Heard, load, Marks } from "../parts/person";
import { SetUpTracker } from "../parts/set-up-tracker";
import { SignInLink } from "../parts/sign-in-link";
import { Table } from "../parts/table";
import { trackerName } from "../parts/tracker-token";
import { Ago, count, degrees } from "../parts/words";
import { activityColumns, useActivities } from "../parts/work";

export function UserPage({ param }: { param: Params }) {
  const { erasures, access, show, rights } = useDesk();
  const user = param("name");
  const loaded = useLoad(async (baton) => (await baton.presence.getPresence({ user })).presence, [user]);
  const erase = async () => `The position and counters of ${user} are erased. ${lastBytes(await erasures.erase({ subject: { case: "user", value: user } }))}`;
  const revoke = async () => (await access.revokeTokens({ which: { case: "name", value: user } }), `${user} is signed out everywhere`);
  return (
    <>
      <Heading title={user} above={<a href={href("users")}>Users</a>} below={loaded.data && <Heard person={loaded.data} />}>
        {loaded.data && rights.steers && <DutyButton person={loaded.data} />}
        {loaded.data && rights.steers && !loaded.data.shared && (
          <>
            <Button onClick={() => show(<SignInLink user={user} />)}>Make a sign-in link</Button>
            {loaded.data.supervises.length > 0 && <Button onClick={() => show(<SignInLink user={user} to="console" />)}>Make a console link</Button>}
            <Button onClick={() => show(<SetUpTracker user={user} />)}>Set up a tracker</Button>
            <Ask label="Sign out everywhere" title={`Sign ${user} out everywhere?`} verb="Sign out" danger deed={revoke}>
              <p>Every link and token given to {user} so far stops working, those of trackers too. Do this when a phone is lost.</p>
              <p>They are offered nothing until they sign in again. Work in hand is treated as in any silence.</p>
            </Ask>
            {rights.seesAll && (
              <Ask label="Erase" title={`Erase what is known of ${user}?`} verb="Erase" danger deed={erase}>
                <p>Baton forgets their position, reported places, counters and ranks. They stay registered, and keep their work.</p>
              </Ask>
            )}
          </>
        )}
      </Heading>
      <Await loaded={loaded}>{(person) => person && <Particulars person={person} />}</Await>
    </>
  );
}

function Particulars({ person }: { person: Presence }) {
  const { position, counters, devices, holding, holdingElsewhere, user } = person;
  const shown = holding.slice(0, 20);
  const work = useActivities(shown);
  return (
    <div class="split">
      <div class="column">
        <Section title="Work in hand" hint={holding.length > shown.length ? `The first ${shown.length} of ${holding.length}.` : undefined}>
          <div class="sheet">{work.length > 0 ? <Table label="Work in hand" rows={work} columns={activityColumns} /> : <p class="padded muted">None{holdingElsewhere > 0 && " here"}.</p>}</div>
          {holdingElsewhere > 0 && <p class="muted small">They also hold {count(holdingElsewhere, "activity", "activities")} outside your territories.</p>}
        </Section>
        <Section title="Devices">
          <div class="sheet">
            {devices.length === 0 ? <p class="padded muted">None has reported.</p> : (
              <Table
                label="Devices"
                rows={devices}
                columns={[
                  { name: "Device", cell: ({ name, formFactor }) => <>{name || "Unnamed"}<span class="sub">{formFactor}</span></> },
                  { name: "Heard", cell: ({ heard, signedOff }) => <span><Ago at={heard} />{signedOff && <span class="sub">signed off</span>}</span> },
                  { name: "State", cell: (device) => <Marks devices={[device]} /> },
                  { name: "Tracker", cell: (device) => device.tracker && <span>{trackerName(device)}{device.tokenExpires && <span class="sub">token ends <Ago at={device.tokenExpires} /></span>}</span> },
                  { name: "Network", cell: ({ network }) => network },
                  { name: "Battery", kind: "number", cell: (device) => battery({ devices: [device] }) },
                ]}
              />
            )}
          </div>
        </Section>
      </div>
      <div class="column">
        <Section title="Details">
          <div class="sheet padded">
            <Terms
              of={[
                ["Roles", person.roles.join(", ")],
                ["Duty", dutyOf(person)],
                ["Skills", person.skills.length > 0 && <Skills person={person} />],
                ["Territories", person.territories.join(", ")],
                ["Supervises", person.supervises.join(", ")],
                ["Places", person.places.join(", ")],
                ["Holds", load(person)],
                ["Position", position ? <span><a href={href("map", { user })}>{degrees(position)}</a>, <Ago at={person.positionTime} /></span> : "unknown"],
              ]}
            />
          </div>
        </Section>
        {person.shifts && <Section title="Shifts"><div class="sheet padded"><Hours shifts={person.shifts} /></div></Section>}
        <Section title="The last 30 days" hint="These count towards a rank.">
          <div class="sheet padded">
            <Terms
              of={[
                ["Claims", counters?.claims],
                ["Taken over", counters?.takenOver],
                ["Lost connections", counters?.connectionLosses],
                ["Low-battery claims", counters?.lowBatteryClaims],
                ["Instant shutdowns", counters?.instantShutdowns],
              ]}
            />
          </div>
        </Section>
      </div>
    </div>
  );
}
