-- ARGV: the token that the caller holds or held, the token to hold from now on or '' to let go,
-- lease ms, and 'take' if a free lease will do as well.
local holder = redis.call('GET', 'lease')
if holder ~= ARGV[1] and (holder or ARGV[4] ~= 'take') then return 0 end
if ARGV[2] == '' then
  redis.call('DEL', 'lease')
else
  redis.call('SET', 'lease', ARGV[2], 'PX', ARGV[3])
end
return 1
