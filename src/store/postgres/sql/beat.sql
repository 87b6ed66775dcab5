-- Each daemon shows its last beat in the name of its connection, as `rota DAEMON SERVED_SINCE LAST_BEAT`. That writes
-- nothing, and is gone with the connection. If no daemon has beaten lately, this one included, an outage ends now.
with clock as materialized (
    select (extract(epoch from clock_timestamp()) * 1000)::bigint as now_ms
),
beats as materialized (
    select string_to_array(application_name, ' ') as word
    from pg_stat_get_activity(null)
    where datid = (select oid from pg_database where datname = current_database())
        and application_name ~ '^rota \d{1,18} \d{1,18} \d{1,18}$'
),
serving as (
    select max(word[3]::bigint) as since_ms, array_agg(word[2]::bigint) as daemons
    from beats, clock
    where abs(now_ms - word[4]::bigint) <= $2::bigint
)
select
    now_ms,
    coalesce(since_ms, now_ms),
    coalesce(daemons, '{}'),
    (select max(version) from rota.migrations),
    set_config('application_name', concat_ws(' ', 'rota', $1::bigint, coalesce(since_ms, now_ms), now_ms), false)
from clock, serving
