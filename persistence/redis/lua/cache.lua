-- Caches a user or a key, unless any has changed since it was read from SQL.
-- ARGV: the accounts' version when it was read, its key, the record, ms to keep it or ''.
if redis.call('GET', 'accounts:version') ~= ARGV[1] then return 0 end
redis.call('SET', ARGV[2], ARGV[3])
if ARGV[4] ~= '' then redis.call('PEXPIRE', ARGV[2], ARGV[4]) end
return 1
