-- Everything that the matcher must know before it runs some commands, in one round trip.
-- ARGV: the key that remembers this sender or task, the time in seconds, then the keys of receipts.
local receipts = {}
for at = 3, #ARGV do
  local key = ARGV[at]
  if string.sub(key, 1, 4) == 'txn ' then
    receipts[at - 2] = redis.call('HGET', 'receipts:transfers', key) or ''
  else
    receipts[at - 2] = redis.call('HGET', 'receipts:new', key)
      or redis.call('HGET', 'receipts:old', key) or ''
  end
end
local rows = redis.call('HMGET', 'journal:state', 'rows', 'saved_rows')
return {
  redis.call('GET', ARGV[1]) or '',
  redis.call('LLEN', 'inbox'),
  (rows[1] or 0) - (rows[2] or 0),
  redis.call('HKEYS', 'dead_letters'),
  redis.call('ZRANGE', 'watches', 0, ARGV[2], 'BYSCORE', 'LIMIT', 0, 1000),
  receipts,
}
