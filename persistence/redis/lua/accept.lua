-- Adds an order to the inbox. ARGV: the order, the inbox's limit, the journal's limit in rows.
if redis.call('LLEN', 'inbox') >= tonumber(ARGV[2]) then return 0 end
local rows = redis.call('HMGET', 'journal:state', 'rows', 'saved_rows')
if (rows[1] or 0) - (rows[2] or 0) >= tonumber(ARGV[3]) then return 0 end
return redis.call('RPUSH', 'inbox', ARGV[1])
