-- Drops the entries that SQL has. ARGV: lineage, the last such entry, total rows at that entry.
local state = redis.call('HMGET', 'journal:state', 'history', 'saved', 'head')
local seq = tonumber(ARGV[2])
if state[1] ~= ARGV[1] or seq <= tonumber(state[2]) or seq > tonumber(state[3]) then return 0 end
redis.call('XTRIM', 'journal', 'MINID', string.format('%d-0', seq + 1))
redis.call('HSET', 'journal:state', 'saved', ARGV[2], 'saved_rows', ARGV[3])
return 1
