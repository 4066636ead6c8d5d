"""A service with state, sessions, streams and faults. Run it as `python shop.py PORT`, or serve `app()`."""

import asyncio
import itertools
import os
import sys
import uuid
from pathlib import Path

import uvicorn
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse

PICTURE = bytes(range(256))


def app():
    cart, orders, sessions = [], set(), set()

    async def events(numbers, request):
        for number in numbers:
            event = f'data: {{"n": {number}, "by": "{request.headers.get("authorization")}"}}\n\n'
            for half in (event[:-8], event[-8:]):
                yield half
                await asyncio.sleep(0.005)

    async def answer(request):
        body, query = await request.body(), request.query_params
        match request.method, *request.url.path.removeprefix("/v1").split("/")[1:]:
            case "POST", "cart":
                cart.append(body.decode())
                return RedirectResponse(str(request.url), 303)
            case "DELETE", "cart":
                cart.clear()
                return Response(status_code=204)
            case _, "cart":
                return JSONResponse(cart)
            case _, "echo":
                return Response(request.method.encode() + body[::-1])
            case _, "seen":
                seen = {"url": str(request.url), "cookies": request.cookies, "given": os.environ.get("GIVEN")}
                return JSONResponse(seen | {"by": request.headers.get("authorization")})
            case _, "go":
                return RedirectResponse(query["to"])
            case _, "picture":
                return Response(PICTURE, media_type="image/png")
            case _, "long":
                return Response("la " * int(query["times"]), media_type="text/plain")
            case _, "events":
                numbers = range(int(query["n"])) if "n" in query else itertools.count()
                return StreamingResponse(events(numbers, request), media_type="text/event-stream")
            case _, "login":
                sessions.update(made := (f"real{uuid.uuid4().hex}", f"real{uuid.uuid4().hex}"))
                response = JSONResponse({"access_token": made[0]})
                response.set_cookie("session", made[1], secure=True, domain="example.invalid", max_age=60)
                return response
            case _, "me":
                shown = {request.cookies.get("session"), request.headers.get("authorization", "")[7:]}
                return Response(status_code=200 if shown & sessions else 401)
            case _, "orders":
                orders.add(order := str(uuid.uuid4()))
                return JSONResponse({"order": {"id": order}}, 201, {"Location": f"/orders/{order}"})
            case _, "orders", order:
                return JSONResponse({"known": order in orders})
            case _, "slow":
                await asyncio.sleep(float(query["seconds"]))
                return Response("at last")
            case _, "price":
                return await price(Path("price").read_text())
            case _, "health":
                return Response("ok")
        return Response(status_code=404)

    async def price(text):
        if text == "dies":
            print("Out of memory", flush=True)
            os._exit(7)
        await asyncio.sleep(600 if text == "hangs" else 0)
        return JSONResponse({"price": "9" * 20_000 if text == "huge" else text})

    async def serve(scope, receive, send):
        await (await answer(Request(scope, receive)))(scope, receive, send)

    return GZipMiddleware(serve, minimum_size=500)


if __name__ == "__main__":
    with Path("pids").open("a") as pids:
        print(os.getpid(), file=pids)
    uvicorn.run(app(), port=int(sys.argv[1]), lifespan="off", log_level="error")
