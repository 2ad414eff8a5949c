"""Writes the Thrift compact protocol. A struct is a dict by field id; a plain int is an i32."""


class I8(int):
    pass


class I64(int):
    pass


class Raw:
    """A value of any wire type, given as its bytes."""

    def __init__(self, wire_type, data):
        self.wire_type, self.data = wire_type, data


def varint(number):
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(out + bytes([number]))


def zigzag(number):
    return varint((number << 1) ^ (number >> 63))


def wire_type(value):
    if isinstance(value, Raw):
        return value.wire_type
    if isinstance(value, bool):
        return 1 if value else 2
    kinds = [(I8, 3), (I64, 6), (int, 5), ((bytes, str), 8), (list, 9), (dict, 12)]
    return next(code for kind, code in kinds if isinstance(value, kind))


def encode_list(items):
    kind = 12 if not items else 1 if isinstance(items[0], bool) else wire_type(items[0])
    header = bytes([min(len(items), 15) << 4 | kind])
    return header + (varint(len(items)) if len(items) >= 15 else b"") + b"".join(map(encode, items))


def encode_struct(fields):
    out, last = bytearray(), 0
    for field, value in fields.items():
        if value is None:
            continue
        if 0 < field - last <= 15:
            out.append((field - last) << 4 | wire_type(value))
        else:
            out += bytes([wire_type(value)]) + zigzag(field)
        if not isinstance(value, bool):
            out += encode(value)
        last = field
    return bytes(out) + b"\0"


def encode(value):
    if isinstance(value, Raw):
        return value.data
    if isinstance(value, (bool, I8)):
        return bytes([wire_type(value) if isinstance(value, bool) else value & 0xFF])
    if isinstance(value, int):
        return zigzag(value)
    if isinstance(value, (bytes, str)):
        data = value.encode() if isinstance(value, str) else value
        return varint(len(data)) + data
    return encode_list(value) if isinstance(value, list) else encode_struct(value)
