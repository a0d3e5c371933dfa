"""The Lua scripts of a Redis shard. The server runs each as one step.

A table's records are the members of a sorted set, each scored by the running sum of priorities at its end and
prefixed with that sum to keep equal records apart. A hash beside it holds the totals. In the hash, `first` and `last`
are the running sums at the start of the oldest record and at the end of the newest.

KEYS holds the set and the hash of each table. ARGV holds the capacity and the credit per insert of each, and then the
script's own arguments.
"""

PREFIX_BYTES = 8
"""The length of the running sum, a packed double, that each member starts with."""
OVERHEAD_BYTES = 128
"""What the server spends on a member besides its trace. It counts towards the capacity."""

_PRELUDE = (
    f"local PREFIX, OVERHEAD = {PREFIX_BYTES}, {OVERHEAD_BYTES}"
    + """
local tables, arguments = {}, #KEYS + 1
for i = 1, #KEYS, 2 do
    local t = {set = KEYS[i], hash = KEYS[i + 1], capacity = ARGV[i] + 0, earns = ARGV[i + 1] + 0}
    local saved = redis.call('HMGET', t.hash, 'first', 'last', 'bytes', 'evicted', 'credit')
    t.count = redis.call('ZCARD', t.set)
    if (t.count == 0) ~= (saved[1] == saved[2]) then -- one of the two keys was deleted
        redis.call('DEL', t.set, t.hash)
        t.count, saved = 0, {}
    end
    for j, name in ipairs({'first', 'last', 'bytes', 'evicted', 'credit'}) do t[name] = (saved[j] or 0) + 0 end
    t.credit = math.min(t.credit, t.earns * t.count)
    tables[#tables + 1] = t
end

-- A full server refuses a script's first write if that could take memory, and allows all after one that cannot.
local function allow_writes() redis.call('HDEL', tables[1].hash, 'no such field') end

local function size(t) return t.bytes + OVERHEAD * t.count end

local function drop_oldest(t)
    local oldest = redis.call('ZPOPMIN', t.set)
    local bytes = #oldest[1] - PREFIX
    t.first, t.bytes, t.count = oldest[2] + 0, t.bytes - bytes, t.count - 1
    return bytes + OVERHEAD
end

local function save(t)
    t.credit = math.min(t.credit, t.earns * t.count)
    redis.call('HSET', t.hash, 'first', t.first, 'last', t.last, 'bytes', t.bytes, 'evicted', t.evicted,
        'credit', t.credit)
end

local function stats()
    local rows = {}
    for i, t in ipairs(tables) do rows[i] = {t.count, size(t), t.last - t.first, t.evicted, math.floor(t.credit)} end
    return rows
end
"""
)

STATS = _PRELUDE + "return stats()"
DELETE_IF_EMPTY = _PRELUDE + "if tables[1].count == 0 then redis.call('DEL', tables[1].hash) end"

# On a full server the shard frees twice what it adds, so that the server comes back under its limit.
_MAKE_ROOM = """
local probe = redis.pcall('HINCRBY', tables[1].hash, 'evicted', 0)
if type(probe) == 'table' then
    local needed, held = 0, 0
    for i = arguments, #ARGV, 3 do needed = needed + 2 * (#ARGV[i + 1] + OVERHEAD) end
    for _, t in ipairs(tables) do held = held + size(t) end
    if held < needed or not string.find(probe.err, 'OOM') then return probe end
    while needed > 0 do
        local fullest = tables[1]
        for _, t in ipairs(tables) do
            if size(t) / t.capacity > size(fullest) / fullest.capacity then fullest = t end
        end
        needed, fullest.evicted = needed - drop_oldest(fullest), fullest.evicted + 1
    end
end
"""
_ADD = """
for i = arguments, #ARGV, 3 do
    local t, data = tables[ARGV[i] + 0], ARGV[i + 1]
    t.last, t.bytes, t.count = t.last + ARGV[i + 2], t.bytes + #data, t.count + 1
    redis.call('ZADD', t.set, t.last, struct.pack('d', t.last) .. data)
    while size(t) > t.capacity do
        drop_oldest(t)
        t.evicted = t.evicted + 1
    end
    t.credit = math.min(t.credit + t.earns, t.earns * t.count)
end
for _, t in ipairs(tables) do
    if t.last > 0 then save(t) end
end
return stats()
"""
# The arguments of these two are the table's number, from 1, the data and the priority of each record.
PUSH = _PRELUDE + _MAKE_ROOM + _ADD
PUT_BACK = _PRELUDE + "allow_writes()" + _ADD

# For one table. The arguments are the positions.
SAMPLE = (
    _PRELUDE
    + """
local t, found = tables[1], {}
if t.count == 0 then return found end
for i = arguments, #ARGV do
    local position = t.first + math.floor(ARGV[i] * (t.last - t.first)) + 1
    found[#found + 1] = redis.call('ZRANGEBYSCORE', t.set, position, '+inf', 'LIMIT', 0, 1)[1]
end
if t.earns > 0 then
    allow_writes()
    redis.call('HSET', t.hash, 'credit', t.credit - #found)
end
return found
"""
)

# For one table. The arguments are a running sum, a count, and 1 to remove what is read, which must be the oldest.
# It returns that many members after that sum, each followed by its score, and the sum at their start.
READ = (
    _PRELUDE
    + """
local t = tables[1]
local start = math.max(t.first, ARGV[arguments] + 0)
local found = redis.call('ZRANGEBYSCORE', t.set, start + 1, '+inf', 'WITHSCORES', 'LIMIT', 0, ARGV[arguments + 1])
if ARGV[arguments + 2] == '1' and #found > 0 then
    for _ = 1, #found / 2 do drop_oldest(t) end
    save(t)
end
return {found, start}
"""
)
