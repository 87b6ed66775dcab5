select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') <> 'remote_apply';
set default_transaction_isolation = 'read committed';

-- The server lets go of a daemon that has frozen or vanished.
set statement_timeout = '60s';
set idle_in_transaction_session_timeout = '60s';
set tcp_user_timeout = '10s';
set tcp_keepalives_idle = 10;

-- Every statement goes by primary key, and is planned once, perhaps while the tables are still empty.
set plan_cache_mode = force_generic_plan;
set enable_seqscan = off;
set enable_bitmapscan = off;
set jit = off;
