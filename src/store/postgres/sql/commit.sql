-- A whole group, as one statement, so that no lock waits on the daemon. Returns the goals that were turned away.
with batches as (
    select *
    from unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::integer[], $5::bytea[], $6::bytea[])
        as batch (goal, position, previous, entry_count, entries, writes)
),
-- The compare-and-set. Rows are locked in order of name, so two daemons cannot deadlock.
moved as (
    insert into rota.goals as stored (goal, position, previous)
    select goal, position, previous
    from batches
    where previous = 0 or (select true from rota.goals where goal = batches.goal)
    order by goal
    on conflict (goal) do update set position = excluded.position, previous = excluded.previous
    where stored.position = excluded.previous
        and (stored.booked_until <= clock_timestamp() or stored.goal = any($7::bytea[]))
    returning goal
),
refused as materialized (
    select array(select goal from batches except select goal from moved) as goals
),
logged as (
    insert into rota.history (goal, position, previous, entry_count, entries, writes)
    select batches.* from batches, refused where goal <> all(refused.goals)
),
closed as (
    insert into rota.closed (goal, key, value)
    select goal, key, value
    from unnest($8::bytea[], $9::bytea[], $10::bytea[]) as record (goal, key, value), refused
    where goal <> all(refused.goals)
    on conflict (goal, key) do update set value = excluded.value
),
-- By row address, since a join that was planned for a small table would scan a large one.
no_longer_closed as (
    delete from rota.closed
    where ctid = any(array(
        select (select ctid from rota.closed where (goal, key) = (record.goal, record.key))
        from unnest($11::bytea[], $12::bytea[]) as record (goal, key), refused
        where goal <> all(refused.goals)
    ))
)
select unnest(goals) from refused
