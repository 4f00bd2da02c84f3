"""The researcher password, and the browsers that have given it. Both are stored hashed."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from db.tables.base import Base, Created, Id


class PasswordRow(Base):
    """There is one row at most."""

    __tablename__ = "passwords"

    id: Mapped[Id]
    salt: Mapped[str]
    digest: Mapped[str]
    created_at: Mapped[Created]


class SignInRow(Base):
    """`origin` is the address in the browser's bar, which a proxy may hide from the server."""

    __tablename__ = "sign_ins"

    token_digest: Mapped[str] = mapped_column(primary_key=True)
    origin: Mapped[str]
    expires_at: Mapped[datetime]
