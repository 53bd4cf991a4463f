-- ARGV: the token that the caller holds or held, the token to hold from now on or '' to let go,
-- lease ms, and 'take' if a free lease will do as well.
local holder = redis.call('GET', 'lease')
if holder and holder ~= ARGV[1] then
  -- If Redis's clock has gone back, a dead holder's lease would last until it had caught up.
  local length = tonumber(string.match(holder, '^%x+/(%d+) ') or ARGV[3])
  if redis.call('PTTL', 'lease') > length then redis.call('PEXPIRE', 'lease', length) end
  return 0
end
if not holder and ARGV[4] ~= 'take' then return 0 end
if ARGV[2] == '' then
  redis.call('DEL', 'lease')
else
  redis.call('SET', 'lease', ARGV[2], 'PX', ARGV[3])
end
return 1
