-- Drops from the filled and filler lists the trades that SQL has, a bounded number at a time.
-- ARGV: lineage, the id of the last such trade. Returns whether there may be more to drop.
if redis.call('HGET', 'journal:state', 'history') ~= ARGV[1] then return 0 end
local saved, budget = tonumber(ARGV[2]), 5000
for _, list in ipairs(redis.call('ZRANGE', 'fill_lists', 0, ARGV[2], 'BYSCORE', 'LIMIT', 0, budget)) do
  while true do
    local oldest = redis.call('LINDEX', list, 0)
    if not oldest then
      redis.call('ZREM', 'fill_lists', list)
      break
    end
    local last_id = string.match(oldest, '^%d+')
    if tonumber(last_id) > saved then
      redis.call('ZADD', 'fill_lists', last_id, list)
      break
    end
    redis.call('LPOP', list)
    budget = budget - 1
    if budget == 0 then return 1 end
  end
end
return 0
