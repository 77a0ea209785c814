"""A stand-in for a Qdrant 1.18 server: Qdrant's own engine (Edge) behind the HTTP calls that Bureau makes.

It refuses whatever it does not translate, and any filter on a field with no payload index.
It says nothing of TLS, asynchronous writes, HNSW recall, shards or snapshots.
Usage: python stand_in.py DATA_FOLDER API_KEY. It prints its loopback port, and ends when its input closes.
"""

import json
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import mkdtemp
from urllib.parse import parse_qs, urlsplit

import qdrant_edge as edge

BODY_BYTES_MAX = 32 << 20
DATA_FOLDER, API_KEY = sys.argv[1:]


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def sparse_or_dense(vector):
    if not isinstance(vector, dict):
        return vector
    indices, values = vector["indices"], vector["values"]
    if len(indices) != len(values) or len(set(indices)) != len(indices):
        raise Refusal(422, "sparse indices must be unique, with a value each")
    return edge.SparseVector(indices, values)


def dense_params(size, distance, multivector_config):
    comparator = {"max_sim": edge.MultiVectorComparator.MaxSim}[multivector_config["comparator"]]
    return edge.EdgeVectorParams(
        size=size, distance=getattr(edge.Distance, distance), multivector_config=edge.MultiVectorConfig(comparator)
    )


def sparse_params(modifier):
    return edge.EdgeSparseVectorParams(modifier={"idf": edge.Modifier.Idf}[modifier])


def record_of(point):
    point_id = point.id if isinstance(point.id, int) else str(point.id)
    return {"id": point_id, "payload": point.payload, "vector": point.vector}


class Collection:
    """Each method takes a request's fields by name, so an unknown field is an error."""

    def __init__(self, vectors=None, sparse_vectors=None):
        config = edge.EdgeConfig(
            vectors={name: dense_params(**params) for name, params in (vectors or {}).items()},
            sparse_vectors={name: sparse_params(**params) for name, params in (sparse_vectors or {}).items()},
        )
        self.folder = mkdtemp(dir=DATA_FOLDER)
        self.shard = edge.EdgeShard.create(self.folder, config)
        self.indexed = set()

    def drop(self):
        self.shard.close()
        shutil.rmtree(self.folder)
        return True

    def condition(self, key=None, match=None, range=None, has_id=None):
        if has_id is not None:
            return edge.HasIdCondition(set(has_id))
        if key not in self.indexed:
            raise Refusal(400, f"Index required but not found for {key}")
        return edge.FieldCondition(key, match=match and edge.MatchAny(**match), range=range and edge.RangeFloat(**range))

    def filter(self, clauses):
        return edge.Filter(**{name: [self.condition(**part) for part in parts] for name, parts in clauses.items()})

    def index(self, field_name, field_schema):
        schema = getattr(edge.PayloadSchemaType, field_schema.capitalize())
        self.shard.update(edge.UpdateOperation.create_field_index(field_name, schema))
        self.indexed.add(field_name)

    def upsert(self, points):
        def point_of(id, vector, payload):
            return edge.Point(id, {name: sparse_or_dense(value) for name, value in vector.items()}, payload)

        self.shard.update(edge.UpdateOperation.upsert_points([point_of(**point) for point in points]))

    def delete(self, filter):
        self.shard.update(edge.UpdateOperation.delete_points_by_filter(self.filter(filter)))

    def count(self, filter, exact):
        return {"count": self.shard.count(edge.CountRequest(exact=exact, filter=self.filter(filter)))}

    def retrieve(self, ids, with_payload, with_vector=False):
        return [record_of(point) for point in self.shard.retrieve(ids, with_payload, with_vector)]

    def scroll(self, filter, limit, with_vector, with_payload=True):
        request = edge.ScrollRequest(
            filter=self.filter(filter), limit=limit, with_vector=with_vector, with_payload=with_payload
        )
        return {"points": [record_of(point) for point in self.shard.scroll(request)[0]]}

    def query(self, query, using, filter, limit):
        if limit < 1:
            raise Refusal(422, "limit must be 1 or larger")
        nearest = edge.Query.Nearest(sparse_or_dense(query), using=using)
        points = self.shard.query(edge.QueryRequest(limit=limit, query=nearest, filter=self.filter(filter)))
        return {"points": [{**record_of(point), "score": point.score} for point in points]}


ROUTES = {
    "PUT index": Collection.index,
    "PUT points": Collection.upsert,
    "POST points/delete": Collection.delete,
    "POST points": Collection.retrieve,
    "POST points/count": Collection.count,
    "POST points/scroll": Collection.scroll,
    "POST points/query": Collection.query,
}
collections = {}
one_at_a_time = threading.Lock()


def answer(method, url, body):
    if (method, url.path) == ("GET", "/collections"):
        return {"collections": [{"name": name} for name in collections]}
    _, _, name, *rest = url.path.split("/")
    route = f"{method} {'/'.join(rest)}".strip()
    if route == "GET exists":
        return {"exists": name in collections}
    if route == "DELETE":
        return name in collections and collections.pop(name).drop()
    if route == "PUT":
        if name in collections:
            raise Refusal(409, f"Wrong input: Collection `{name}` already exists!")
        collections[name] = Collection(**body)
        return True
    if name not in collections:
        raise Refusal(404, f"Not found: Collection `{name}` doesn't exist!")
    result = ROUTES[route](collections[name], **body)
    waited = parse_qs(url.query).get("wait") == ["true"]
    return {"status": "completed" if waited else "acknowledged"} if result is None else result


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.headers.get("api-key") != API_KEY:
            return self.reply(401, "text/plain", "Invalid API key or JWT")
        try:
            if len(raw) > BODY_BYTES_MAX:
                raise Refusal(400, "JSON payload is larger than allowed")
            with one_at_a_time:
                result = answer(self.command, urlsplit(self.path), json.loads(raw or "{}"))
            status, body = 200, {"status": "ok", "result": result}
        except Exception as error:
            status, body = getattr(error, "status", 400), {"status": {"error": str(error) if isinstance(error, Refusal) else repr(error)}}
        self.reply(status, "application/json", json.dumps(body))

    def reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass

    do_GET = do_PUT = do_POST = do_DELETE = serve


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
os._exit(0)
