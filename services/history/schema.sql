-- One schema serves SQLite and PostgreSQL; database.go fills in the words in braces. Times are microseconds since 1970,
-- and a sequence is that of a message in the history stream. Only the views are promised to stay.

CREATE TABLE baton_cursor (
  schema_version BIGINT NOT NULL,
  store {text} NOT NULL,
  history BIGINT NOT NULL,
  deliveries BIGINT NOT NULL,
  erased BIGINT NOT NULL, -- how many erasures have been applied
  vacuumed BIGINT NOT NULL, -- and how many had been when the files were last written anew
  has_live BIGINT NOT NULL -- 1 once all that is running has a row, even if its start has left the stream
);

-- The next two tables have the same columns, so that one set of queries serves both. A row with no `began` has been
-- seen only in part so far, and is left out of every answer. The entry of an instance's first activity can
-- overtake the instance's own first, since two services write them. For `labels`, see labels.go, and for `mates`, mates.go.
CREATE TABLE baton_instance_rows (
  id {text} PRIMARY KEY, service {text}, type {text}, local_type {text}, ref {text}, instance {text}, version BIGINT,
  state {text}, performer {text}, began BIGINT, claimed BIGINT, due BIGINT, ended BIGINT,
  first_sequence BIGINT, first_activity BIGINT, sequence BIGINT, territory {text}, labels {text}, mates {text}
);
CREATE INDEX baton_instance_began ON baton_instance_rows (began);
CREATE INDEX baton_instance_ended ON baton_instance_rows (ended, state, began, type);
CREATE INDEX baton_instance_ref ON baton_instance_rows (ref);
CREATE INDEX baton_instance_service ON baton_instance_rows (service, began);
CREATE INDEX baton_instance_type ON baton_instance_rows (local_type, began);
CREATE INDEX baton_instance_state ON baton_instance_rows (state, began);
CREATE INDEX baton_instance_version ON baton_instance_rows (version, began);

CREATE TABLE baton_activity_rows (
  id {text} PRIMARY KEY, service {text}, type {text}, local_type {text}, ref {text}, instance {text}, version BIGINT,
  state {text}, performer {text}, began BIGINT, claimed BIGINT, due BIGINT, ended BIGINT,
  first_sequence BIGINT, first_activity BIGINT, sequence BIGINT, territory {text}, labels {text}, mates {text}
);
CREATE INDEX baton_activity_began ON baton_activity_rows (began);
CREATE INDEX baton_activity_ended ON baton_activity_rows (ended, state, began, type, performer);
CREATE INDEX baton_activity_claimed ON baton_activity_rows (claimed, began, type, performer);
CREATE INDEX baton_activity_due ON baton_activity_rows (due, state, ended, began, type, performer);
CREATE INDEX baton_activity_ref ON baton_activity_rows (ref);
CREATE INDEX baton_activity_service ON baton_activity_rows (service, began);
CREATE INDEX baton_activity_type ON baton_activity_rows (local_type, began);
CREATE INDEX baton_activity_state ON baton_activity_rows (state, began);
CREATE INDEX baton_activity_version ON baton_activity_rows (version, began);
CREATE INDEX baton_activity_performer ON baton_activity_rows (performer, began);
CREATE INDEX baton_activity_mates ON baton_activity_rows (began, mates) WHERE mates IS NOT NULL;
CREATE INDEX baton_activity_territory ON baton_activity_rows (territory, began);

-- A value repeats when its row began, so that a search for a common value reads only its newest rows, and a filter
-- finds the values of one day side by side.
-- One with no sequence stays for as long as its row.
CREATE TABLE baton_instance_values (
  id {text}, field {text}, value {text}, began BIGINT, sequence BIGINT, PRIMARY KEY (id, field, value)
) {clustered};
CREATE INDEX baton_instance_value ON baton_instance_values (field, value, began);
CREATE INDEX baton_instance_value_began ON baton_instance_values (began, id, field, value);

CREATE TABLE baton_activity_values (
  id {text}, field {text}, value {text}, began BIGINT, sequence BIGINT, PRIMARY KEY (id, field, value)
) {clustered};
CREATE INDEX baton_activity_value ON baton_activity_values (field, value, began);
CREATE INDEX baton_activity_value_began ON baton_activity_values (began, id, field, value);

-- Bounces, incidents and hand-overs.
CREATE TABLE baton_occurrence_rows (
  kind {text}, happened BIGINT, cause {text}, instance {text}, activity {text}, service {text}, type {text}, local_type {text},
  person {text}, sequence BIGINT
);
CREATE INDEX baton_occurrence_happened ON baton_occurrence_rows (happened);
CREATE INDEX baton_occurrence_sequence ON baton_occurrence_rows (kind, sequence);

-- See mentions.go.
CREATE TABLE baton_mentions (
  bucket BIGINT, sequence BIGINT, postings {bytes}, PRIMARY KEY (bucket, sequence)
) {clustered};

CREATE VIEW baton_instances AS
SELECT id, service, type, ref, version, state, {time began} AS started, {time ended} AS ended
FROM baton_instance_rows WHERE began IS NOT NULL;

CREATE VIEW baton_activities AS
SELECT id, service, type, instance, ref AS correlation, version, state, performer,
  {time began} AS created, {time claimed} AS claimed, {time due} AS due, {time ended} AS ended, NULLIF(territory, '') AS territory
FROM baton_activity_rows WHERE began IS NOT NULL;

CREATE VIEW baton_values AS
SELECT 'instance' AS subject, id, field, value FROM baton_instance_values WHERE began IS NOT NULL AND field <> ''
UNION ALL
SELECT 'activity' AS subject, id, field, value FROM baton_activity_values WHERE began IS NOT NULL;

CREATE VIEW baton_occurrences AS
SELECT kind, {time happened} AS happened, cause, instance, activity, service, type, person FROM baton_occurrence_rows;
