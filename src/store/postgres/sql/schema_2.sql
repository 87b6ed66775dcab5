-- A batch at or below a checkpoint may keep only its log entries: after compaction, and in a restored goal.
alter table rota.history alter writes drop not null;
