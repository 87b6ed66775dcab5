-- Names and keys are bytes, so that they sort and compare the same under every locale.

create table rota.goals (
    goal bytea primary key,
    position bigint not null,
    -- The position before the last batch.
    previous bigint not null,
    -- Until then, only a daemon that has booked may commit.
    booked_until timestamptz not null default '-infinity'
) with (fillfactor = 20);

-- One row for each batch: the commits to one goal in one group, which took it from `previous` to `position`.
create table rota.history (
    goal bytea not null,
    position bigint not null,
    previous bigint not null,
    entry_count integer not null,
    entries bytea not null,
    writes bytea not null,
    primary key (goal, position)
) with (toast_tuple_target = 8160);

-- Always as of the goal's position.
create table rota.closed (
    goal bytea not null,
    key bytea not null,
    value bytea not null,
    primary key (goal, key)
);

-- A goal's open records as of some batch. The history above its newest checkpoint brings them up to date.
create table rota.checkpoints (
    goal bytea not null,
    position bigint not null,
    part integer not null,
    writes bytea not null,
    primary key (goal, position, part)
);

-- Compressing would cost more than the rest of a commit.
alter table rota.history alter entries set storage external, alter writes set storage external;
alter table rota.checkpoints alter writes set storage external;
