-- Makes some commands' effects durable and visible at once, if the caller still leads.
-- ARGV: token, lease ms, the head that the caller knows, its entry or '', format, total rows,
-- ids in a generation; then further writes, each as its length and its words.
-- Redis rolls nothing back, so every check comes before the first write.
if redis.call('GET', 'lease') ~= ARGV[1] then return 0 end
if redis.call('HGET', 'journal:state', 'head') ~= ARGV[3] then return 0 end

redis.call('PEXPIRE', 'lease', ARGV[2])
if ARGV[4] ~= '' then
  local seq = redis.call('HGET', 'journal:state', 'head') + 1
  redis.call('XADD', 'journal', string.format('%d-0', seq), ARGV[5], ARGV[4])
  redis.call('HINCRBY', 'journal:state', 'head', 1)
  redis.call('HSET', 'journal:state', 'rows', ARGV[6], 'writer', ARGV[1])
  redis.call('PUBLISH', 'entries', ARGV[4])
end

local at = 8
while at <= #ARGV do
  local last = at + ARGV[at]
  redis.call(unpack(ARGV, at + 1, last))
  at = last + 1
end

if redis.call('HLEN', 'receipts:new') >= tonumber(ARGV[7]) then
  redis.call('UNLINK', 'receipts:old')
  redis.call('RENAME', 'receipts:new', 'receipts:old')
end
return 1
