-- Caches a user or a key unless a later version is there. An empty record is a tombstone.
-- ARGV: key, version, record, when to expire in ms or ''.
if tonumber(redis.call('HGET', ARGV[1], 'version') or 0) > tonumber(ARGV[2]) then return 0 end
redis.call('HSET', ARGV[1], 'version', ARGV[2], 'record', ARGV[3])
if ARGV[4] ~= '' then redis.call('PEXPIREAT', ARGV[1], ARGV[4]) end
return 1
