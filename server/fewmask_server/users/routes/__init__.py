"""Every route about people."""

from fastapi import APIRouter

from fewmask_server.users.routes import accounts, auth, members

router = APIRouter(prefix="/api")
router.include_router(auth.router)
router.include_router(accounts.router)
router.include_router(members.router)
